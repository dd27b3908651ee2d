"""The review page: one file in which a reviewer reads, corrects and approves translations, the doubtful first."""

import base64
import hashlib
import heapq
import html
import json
from collections import defaultdict
from collections.abc import Iterator
from importlib import resources
from string import Template
from typing import NamedTuple

from phrasewright.evaluation.reasons import Reason, reasons
from phrasewright.files.formats.document import Unit
from phrasewright.files.memories.decisions import FORMAT_VERSION, Decision
from phrasewright.jobs.review.rows import cells
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Translation

MAX_ROWS = 5000

_FILES = resources.files("phrasewright.jobs.review")
_MOST_COMPARED = 100_000  # short sources whose translations are remembered, to find those that differ
_SHORT = 80


class _Item(NamedTuple):
    doubt: float
    order: int  # negated, so that of two equals the later is dropped
    file: str
    languages: tuple[str, str]
    unit: Unit
    result: Translation | str


def page_parts(script: str) -> dict[str, str]:
    """What a page needs around its rows. The policy lets it load nothing, and run only this script."""
    script = _FILES.joinpath("links.js").read_text("utf-8") + script
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return {
        "style": _FILES.joinpath("review.css").read_text("utf-8"),
        "script": script,
        "policy": f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'",
        "legend": _FILES.joinpath("legend.html").read_text("utf-8"),
    }


class ReviewPage:
    """It keeps the most doubtful rows, so its memory is bounded."""

    def __init__(self) -> None:
        self.only_ranked: set[str] = set()  # languages whose confidence is no probability
        self._items: list[_Item] = []
        self._count = 0
        self._targets: dict[tuple[str, str, object], set[str]] = defaultdict(set)

    def add(self, file: str, source: str, to: str, unit: Unit, result: Translation | str) -> None:
        """A string is the message of a segment that failed."""
        self._count += 1
        heapq.heappush(self._items, _Item(_doubt(unit, result), -self._count, file, (source, to), unit, result))
        if len(self._items) > MAX_ROWS:
            heapq.heappop(self._items)
        if not isinstance(result, str):
            self.compare_with(to, unit, result.text)

    def compare_with(self, to: str, unit: Unit, text: str) -> None:
        """Note a translation, so that another of the same source is pointed out."""
        if len(unit.segment.text) <= _SHORT and len(self._targets) < _MOST_COMPARED:
            self._targets[_sameness(to, unit)].add(_bare(text))

    def render(self) -> bytes:
        shown = f"The {MAX_ROWS:,} most doubtful of " if self._count > MAX_ROWS else ""
        page = Template(_FILES.joinpath("review.html").read_text("utf-8")).substitute(
            page_parts(_FILES.joinpath("review.js").read_text("utf-8")),
            summary=f"{shown}{self._count:,} machine-translated segment{'s' * (self._count != 1)}",
            rows="\n".join(map(self._row, sorted(self._items, key=lambda item: item[:2], reverse=True))),
            version=FORMAT_VERSION,
        )
        return page.encode(errors="replace")

    def _row(self, item: _Item) -> str:
        unit, (source, to), has_failed = item.unit, item.languages, isinstance(item.result, str)
        translation = (
            Translation("", 0, (), (f"failed: {item.result}",)) if isinstance(item.result, str) else item.result
        )
        found = list(self._reasons(item, translation))
        decision = Decision.model_construct(
            file=item.file,
            key=unit.key,
            context=unit.context,
            plural_form=unit.plural_form,
            source_language=source,
            language=to,
            markup=unit.segment.markup,
            source=unit.segment.text,
            offered=translation.text,
            target=translation.text,
        )
        data = {"decision": json.dumps(vars(decision)), "order": -item.order, "doubt": f"{item.doubt:.4f}"}
        data["kind"] = "failed" if has_failed else "reasons" if found else "plain"
        place = [("key", unit.key), ("place", f"{item.file}:{unit.line} · {to}"), ("note", unit.note)]
        heading = "".join(f'<div class="{name}">{html.escape(text[:400])}</div>' for name, text in place if text)
        languages = source, split_formality(to)[0]
        alternatives = "".join(
            f'<tr class="alternative"><th scope="row">Alternative {index} · plan {html.escape(each.plan)}</th>'
            f"{cells(unit.segment, each, [], languages)}</tr>"
            for index, each in enumerate(translation.alternatives[1:], 1)
        )
        attributes = " ".join(f'data-{name}="{html.escape(str(value))}"' for name, value in data.items())
        row = f'<tr><th scope="row">{heading}</th>{cells(unit.segment, translation, found, languages)}</tr>'
        return f"<tbody {attributes}>{row}{alternatives}</tbody>"

    def _reasons(self, item: _Item, translation: Translation) -> Iterator[Reason]:
        unit, text = item.unit, translation.text
        yield from (Reason("warning", warning) for warning in translation.warnings if "its limit is" not in warning)
        if isinstance(item.result, str):
            return
        yield from reasons(unit.segment.text, translation, item.languages)
        if 0 < unit.max_length < len(text):
            yield Reason(
                "too long",
                f"{len(text)} characters, but the limit is {unit.max_length}",
                None,
                (unit.max_length, len(text)),
            )
        if others := sorted(self._targets.get(_sameness(item.languages[1], unit), set()) - {_bare(text)}):
            yield Reason("inconsistent", f"elsewhere the same source is “{others[0]}”", None, (0, len(text)))


def _bare(text: str) -> str:
    return text.replace("&amp;", "").replace("&", "").strip(" :.…")


def _sameness(to: str, unit: Unit) -> tuple[str, str, object]:
    return to, _bare(unit.segment.text).lower(), unit.plural_form


def _doubt(unit: Unit, result: Translation | str) -> float:
    if isinstance(result, str):
        return 3.0
    if result.warnings or 0 < unit.max_length < len(result.text):
        return 2.0
    if result.is_drafted:
        return 0.9 if result.draft == "repaired" else 0.5
    if result.confidence is not None:
        return 1 - result.confidence
    return min(-result.score / (len(unit.segment.text.split()) + 1) / 4, 1.0)
