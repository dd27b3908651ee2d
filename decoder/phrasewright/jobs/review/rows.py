"""A segment and its translation as a row of a table, with its phrases linked. All text is escaped here."""

import html
from collections.abc import Sequence
from typing import Literal

from phrasewright.evaluation.reasons import Reason
from phrasewright.text.edits import Span
from phrasewright.text.entities import unescape
from phrasewright.text.read.tags import split_at_tags
from phrasewright_client.segments import Segment, Translation

Side = Literal["source", "target"]

_SURE, _UNSURE = 0.6, 0.3


def cells(segment: Segment, translation: Translation, reasons: Sequence[Reason], languages: tuple[str, str]) -> str:
    """The source, the target, and the verdict."""
    sides: list[tuple[Side, str, str]] = [
        ("source", segment.text, languages[0]),
        ("target", translation.text, languages[1]),
    ]
    texts = "".join(
        f'<td class="{side}" dir="auto" lang="{html.escape(language)}">'
        f'<div class="text">{_marked(text, segment.markup != "text", translation, reasons, side)}</div></td>'
        for side, text, language in sides
    )
    listed = "".join(
        f'<li data-reason="{index}">{html.escape(reason.message)}</li>' for index, reason in enumerate(reasons)
    )
    return f'{texts}<td class="verdict">{_confidence(translation)}{listed and f"<ul>{listed}</ul>"}</td>'


def _confidence(translation: Translation) -> str:
    confidence = translation.confidence
    if translation.is_drafted:
        return f'<span class="confidence draft">{"repaired " * (translation.draft == "repaired")}draft</span>'
    if confidence is None:
        return ""
    level = "sure" if confidence >= _SURE else "unsure" if confidence < _UNSURE else "middling"
    return f'<span class="confidence {level}">{confidence:.0%} confidence</span>'


def _readable(text: str, is_markup: bool) -> str:
    def plain(words: str) -> str:
        return html.escape(unescape(words) if is_markup else words)

    text = text.replace("<![CDATA[", "").replace("]]>", "") if is_markup else text
    return "".join(
        plain(words) + (f'<span class="tag">{plain(text[tag.start : tag.end])}</span>' if tag else "")
        for words, tag in split_at_tags(text, "html")
    )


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
