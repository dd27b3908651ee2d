"""A segment and its translation as a row of a table, with its phrases linked. All text is escaped here."""

import html
import re
from collections.abc import Sequence
from typing import Literal

from phrasewright.jobs.review.changes import word_diff
from phrasewright.jobs.review.reasons import Reason
from phrasewright.language.codes import base_language
from phrasewright.text.edits import Span
from phrasewright.text.entities import unescape
from phrasewright.text.read.tags import split_at_tags
from phrasewright_client.segments import Segment, Translation

_ENTITY = re.compile(r"&(?![lg]t;)#?\w+;")  # escaped angle brackets stay so
Side = Literal["source", "target"]

# Graded blind, 96% to 99% can be shipped from here on. Most can below it too, so no confidence has failure's colour.
_SURE = {"de": 0.48, "fr": 0.45, "ro": 0.39}
_SURE_OTHERWISE = 0.5


def cells(
    segment: Segment,
    translation: Translation,
    reasons: Sequence[Reason],
    languages: tuple[str, str],
    earlier_source: str = "",
) -> str:
    """Return the cells of the source, the target and the verdict."""
    changes = {"source": "", "target": ""}
    if earlier_source:
        both = (_decoded(text, segment.markup != "text") for text in (earlier_source, segment.text))
        changes["source"] = f'<div class="change"><span class="hint">Changed:</span> {word_diff(*both)}</div>'
    sides: list[tuple[Side, str, str]] = [
        ("source", segment.text, languages[0]),
        ("target", translation.text, languages[1]),
    ]
    texts = "".join(
        f'<td class="{side}" dir="auto" lang="{html.escape(language)}">'
        f'<div class="text">{_marked(text, segment.markup != "text", translation, reasons, side)}</div>'
        f"{changes[side]}</td>"
        for side, text, language in sides
    )
    listed = "".join(
        f'<li data-reason="{index}">{html.escape(reason.message)}</li>' for index, reason in enumerate(reasons)
    )
    verdict = _confidence(translation, languages[1])
    return f'{texts}<td class="verdict">{verdict}{listed and f"<ul>{listed}</ul>"}</td>'


def _confidence(translation: Translation, language: str) -> str:
    confidence = translation.confidence
    origin = "repaired draft" if translation.draft == "repaired" else "draft"
    label = f'<span class="confidence draft">{origin}</span> ' if translation.is_drafted else ""
    if confidence is None:
        return label
    sure = _SURE_OTHERWISE if translation.is_drafted else _SURE.get(base_language(language), _SURE_OTHERWISE)
    level = "sure" if confidence >= sure else "middling"
    return f'{label}<span class="confidence {level}">{confidence:.0%} confidence</span>'


def _decoded(text: str, is_markup: bool) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if is_markup else text


def _readable(text: str, is_markup: bool) -> str:
    def plain(words: str) -> str:
        return html.escape(_decoded(words, is_markup))

    text = text.replace("<![CDATA[", "").replace("]]>", "") if is_markup else text
    parts = []
    for words, tag in split_at_tags(text, "html"):
        parts.append(plain(words))
        if tag and text[tag.start] == "<":
            parts.append(f'<span class="tag">{plain(text[tag.start : tag.end])}</span>')
        elif tag:
            parts.append(html.escape(text[tag.start : tag.end]))  # an escaped tag must not look like a real one
    return "".join(parts)


def _marked(text: str, is_markup: bool, translation: Translation, reasons: Sequence[Reason], side: Side) -> str:
    doubted: list[tuple[int, Span]] = [(n, span) for n, reason in enumerate(reasons) if (span := getattr(reason, side))]
    spans = [(span, n, link.kind) for n, link in enumerate(translation.alignment) if (span := getattr(link, side))]
    spans = spans or [(span, -1 - number, "phrase") for number, span in doubted]
    parts, position = [], 0
    for (start, end), number, kind in sorted(spans):
        if start < position:
            continue
        own = " ".join(str(index) for index, span in doubted if span[0] < end and start < span[1])
        attributes = f'class="{kind}{" doubted" * bool(own)}" data-link="{number}"' + f' data-reasons="{own}"' * bool(
            own
        )
        parts += [
            _readable(text[position:start], is_markup),
            f"<span {attributes}>{_readable(text[start:end], is_markup)}</span>",
        ]
        position = end
    return "".join(parts) + _readable(text[position:], is_markup)
