"""The review page: one file in which a reviewer reads, corrects and approves translations, the doubtful first."""

import base64
import hashlib
import heapq
import html
import json
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from importlib import resources
from string import Template
from typing import NamedTuple

from phrasewright.files.checking import analysis_of
from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.plural_forms import spellings
from phrasewright.files.memories.decisions import FORMAT_VERSION, Decision
from phrasewright.jobs.review.reasons import MAY_CHANGE_THE_MEANING, Reason, reasons
from phrasewright.jobs.review.rows import cells
from phrasewright.quality.wording import length_warnings
from phrasewright.text.read.placeholders import stands_for_a_number
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Translation

MAX_ROWS = 5000

_FILES = resources.files("phrasewright.jobs.review")
_MOST_COMPARED = 100_000  # short sources whose translations are remembered, to find those that differ
_SHORT = 80


class Status(NamedTuple):
    """What `sync` knows of a string, beside its translation."""

    target_file: str = ""
    target_line: int = 0
    is_a_persons: bool = False
    is_outdated: bool = False
    is_left_out: bool = False  # by the gate
    is_reused: bool = False  # it is a guess, from a person's text under another key
    refused: str = ""  # a reviewer's text that was not used
    refusal: str = ""  # why
    place: str = ""  # of a paragraph
    replaces: str | None = None  # what the file has
    equal_sources: int = 0
    group: str = ""  # names the plural or the list that it is part of
    earlier_source: str = ""  # that a person has translated
    set_aside: str = ""  # that person's text, if it could not stay


_NO_STATUS = Status()


class _Item(NamedTuple):
    doubt: float
    order: int  # negated, so that of two equals the later is dropped
    file: str
    languages: tuple[str, str]
    unit: Unit
    result: Translation | str
    status: Status


def page_parts(script: str) -> dict[str, str]:
    """Return what a page needs around its rows. The policy lets it load nothing, and run only this script."""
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
        self._items: list[_Item] = []
        self._count = 0
        self._by_people = 0
        self._targets: dict[tuple[str, str, object], set[str]] = defaultdict(set)
        self._peoples_words: dict[str, set[str]] = defaultdict(set)  # by language

    def add(
        self, file: str, source: str, to: str, unit: Unit, result: Translation | str, status: Status = _NO_STATUS
    ) -> None:
        """A string is the message of a segment that failed."""
        self._count += 1
        self._by_people += status.is_a_persons and not status.is_outdated
        item = _Item(_doubt(unit, result, status), -self._count, file, (source, to), unit, result, status)
        heapq.heappush(self._items, item)
        if len(self._items) > MAX_ROWS:
            heapq.heappop(self._items)
        if isinstance(result, str):
            return
        if status.is_a_persons:
            self._peoples_words[to].update(re.findall(r"\w+", result.text.lower()))
        is_compared = " " in unit.segment.text.strip() and len(unit.segment.text) <= _SHORT
        if is_compared and len(self._targets) < _MOST_COMPARED:
            self._targets[_sameness(to, unit)].add(_bare(result.text))

    def render(self) -> bytes:
        count = self._count - self._by_people
        summary = f"{count:,} segment{'s' * (count != 1)} to review"
        if count > MAX_ROWS:
            summary = f"The {MAX_ROWS:,} most doubtful of {summary}"
        if self._count > MAX_ROWS:
            summary += f". A page has {MAX_ROWS:,} rows, so {self._count - MAX_ROWS:,} are left out; --to narrows it"
        languages = sorted({item.languages[1] for item in self._items})
        page = Template(_FILES.joinpath("review.html").read_text("utf-8")).substitute(
            page_parts(_script("searching.js", "typing.js", "review.js")),
            summary=summary,
            languages="".join(f"<option>{html.escape(language)}</option>" for language in languages),
            rows="\n".join(
                map(self._row, sorted(self._with_groups_together(), key=lambda item: item[:2], reverse=True))
            ),
            identity=secrets.token_hex(8),
            version=FORMAT_VERSION,
        )
        return page.encode(errors="replace")

    def _with_groups_together(self) -> Iterator[_Item]:
        """The forms of a plural are as doubtful as the worst of them."""
        worst: dict[tuple[str, str], float] = defaultdict(lambda: -1.0)
        for item in self._items:
            name = item.status.target_file, item.status.group
            worst[name] = max(worst[name], item.doubt)
        for item in self._items:
            yield item._replace(doubt=worst[item.status.target_file, item.status.group]) if item.status.group else item

    def _row(self, item: _Item) -> str:
        unit = item.unit
        source, to = item.languages
        translation = item.result
        if isinstance(translation, str):
            translation = Translation("", 0, (), (f"failed: {translation}",))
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
            place=item.status.place,
            replaces=item.status.replaces,
            equal_sources=item.status.equal_sources,
        )
        facts = {
            "keys": spellings(unit.key),
            "files": [item.file, item.status.target_file],
            "note": unit.note[:400],
            "variables": _variables(unit),
            "limit": unit.max_length,
            "refused": item.status.refused,
            "group": item.status.group and f"{item.status.target_file} {to} {item.status.group}",
            "isOpen": not item.status.is_a_persons or item.status.is_outdated or bool(item.status.refused),
            "isAPersons": item.status.is_a_persons or bool(item.status.set_aside),
        }
        data = {
            "decision": json.dumps(vars(decision)),
            "facts": json.dumps(facts),
            "order": -item.order,
            "doubt": f"{item.doubt:.4f}",
            "kind": _kind(item, bool(found)),
        }
        languages = source, split_formality(to)[0]
        best = cells(unit.segment, translation, found, languages, item.status.earlier_source)
        row = f'<tr><th scope="row">{_heading(item)}</th>{best}</tr>'
        for index, each in enumerate(translation.alternatives[1:], 1):
            heading = f"Alternative {index} · plan {html.escape(each.plan)}"
            alternative = cells(unit.segment, each, [MAY_CHANGE_THE_MEANING], languages)
            row += f'<tr class="alternative"><th scope="row">{heading}</th>{alternative}</tr>'
        attributes = " ".join(f'data-{name}="{html.escape(str(value))}"' for name, value in data.items())
        return f"<tbody {attributes}>{row}</tbody>"

    def _reasons(self, item: _Item, translation: Translation) -> Iterator[Reason]:
        unit = item.unit
        text = translation.text
        to = item.languages[1]
        if item.status.refused:
            yield Reason("warning", f"“{item.status.refused}” was refused: {item.status.refusal}")
        if item.status.set_aside:
            yield Reason("warning", f"a person's text for the earlier source was set aside: “{item.status.set_aside}”")
        too_long = length_warnings(text, unit.max_length)
        yield from (Reason("warning", warning) for warning in translation.warnings if warning not in too_long)
        if isinstance(item.result, str):
            return
        yield from (Reason("too long", warning, None, (unit.max_length, len(text))) for warning in too_long)
        if item.status.is_reused:
            yield Reason("warning", "a person translated the same source so, under another key")
        if item.status.is_a_persons:
            return
        yield from reasons(unit, translation, item.languages, known_words=self._peoples_words[to])
        others = sorted(self._targets.get(_sameness(to, unit), ()))
        if others := [other for other in others if other.lower() != _bare(text).lower()]:
            yield Reason("inconsistent", f"elsewhere the same source is “{others[0]}”", None, (0, len(text)))


def _script(*names: str) -> str:
    return "".join(_FILES.joinpath(name).read_text("utf-8") for name in names)


def _heading(item: _Item) -> str:
    status = item.status
    parts = {
        "key": item.unit.key,
        "place": f"{item.file}:{item.unit.line} · {item.languages[1]}",
        "target-place": f"{status.target_file}:{status.target_line}" if status.target_line else "",
        "note": item.unit.note,
        "person": "A person's text" * status.is_a_persons + ", outdated" * status.is_outdated,
        "set-aside": "It replaces a person's text" * bool(status.set_aside),
        "left-out": "Left out by the gate, so not in the file" * item.status.is_left_out,
    }
    return "".join(f'<div class="{name}">{html.escape(text[:400])}</div>' for name, text in parts.items() if text)


def _kind(item: _Item, has_reasons: bool) -> str:
    if isinstance(item.result, str) or item.status.refused:
        return "failed"
    if item.status.is_left_out:
        return "left-out"
    if item.status.is_outdated or item.status.set_aside:
        return "outdated"
    if item.status.is_a_persons:
        return "person"
    return "reasons" if has_reasons else "plain"


def _variables(unit: Unit) -> list[str]:
    """Return the variables that a correction must have. A plural form for a few numbers may spell its count out."""
    signature = analysis_of(unit).signature
    names = [name for kind, name in signature if kind == "variable" and name in unit.segment.text and name != "#"]
    if unit.plural_form is not None and not unit.needs_count:
        return [name for name in names if not stands_for_a_number(name)]
    return names


def _bare(text: str) -> str:
    return text.replace("&amp;", "").replace("&", "").strip(" :.…")


def _sameness(to: str, unit: Unit) -> tuple[str, str, object]:
    return to, _bare(unit.segment.text).lower(), unit.plural_form


def _doubt(unit: Unit, result: Translation | str, status: Status) -> float:
    if isinstance(result, str) or status.refused:
        return 3.0
    if status.is_a_persons and not status.is_outdated:
        return -1.0
    if result.warnings or status.set_aside or status.is_reused or 0 < unit.max_length < len(result.text):
        return 2.0
    if result.confidence is not None:
        return 1 - result.confidence
    if result.is_drafted:
        return 0.9 if result.draft == "repaired" else 0.5
    return min(-result.score / (len(unit.segment.text.split()) + 1) / 4, 1.0)
