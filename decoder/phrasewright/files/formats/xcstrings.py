"""Xcode's string catalogues. One file holds every language, and gains the target beside the others."""

import json
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from phrasewright.files.formats.document import Document, Outcome, Purpose, Target, Unit
from phrasewright.files.formats.json_tree import member, read_json, without_comments
from phrasewright.files.formats.keyed_tree import Value
from phrasewright.files.formats.plural_forms import form_key, needs_count, plural_segments
from phrasewright.language.plurals import categories
from phrasewright.text.edits import Edit, edited
from phrasewright.text.messages.c import printf_syntax
from phrasewright.text.messages.showing_count import singular_with_count
from phrasewright_client.segments import Segment

Place = tuple[str, ...]  # the keys from a localization to the object that has a stringUnit


class XcStrings(Document):
    name = "xcstrings"
    suffixes = (".xcstrings",)
    is_bilingual = holds_all_languages = True

    @classmethod
    def languages_in(cls, data: bytes) -> set[str]:
        document = cls(data, Purpose("und"))
        strings = json.loads(without_comments(document.text)[document.first :])["strings"].values()
        return {code for each in strings for code in each.get("localizations", ())}

    def read(self) -> None:
        root, catalog = read_json(self.text), json.loads(without_comments(self.text)[self.first :])
        self._refuse_repeated_names(root)
        strings = member(root, "strings")
        if not strings or not strings.is_map or not isinstance(catalog.get("sourceLanguage"), str):
            raise self.broken(0, "not a string catalogue: it needs sourceLanguage and strings")
        self.source_languages, self._to = {catalog["sourceLanguage"]}, self.purpose.to.replace("_", "-")
        self._step = self.indentation_at(strings.entry.start).lstrip("\r\n")
        self._colon = " : " if self.text[strings.label[1]] == " " else ": "
        self._strings: list[tuple[Value, dict[str, Any], dict[str, Any], list[Place], int]] = []
        for value in strings.items:
            try:
                self._read_string(value, catalog["strings"][value.entry.name], catalog["sourceLanguage"])
            except (AttributeError, KeyError, TypeError) as error:
                raise self.broken(value.entry.start, f"the entry {value.entry.name!r:.60} is malformed") from error

    def _refuse_repeated_names(self, value: Value) -> None:
        """All languages share this file, so no run may choose between two entries."""
        seen = set()
        for item in value.items:
            if value.is_map and item.entry.name in seen:
                raise self.broken(item.entry.start, f"the key {item.entry.name[:60]!r} stands twice; delete one")
            seen.add(item.entry.name)
            self._refuse_repeated_names(item)

    def _read_string(self, value: Value, fields: dict[str, Any], language: str) -> None:
        name, localizations = value.entry.name, fields.get("localizations", {})
        if fields.get("shouldTranslate") is False:
            self.untranslated[name] = str(localizations.get(language, {}).get("stringUnit", {}).get("value", name))
        if fields.get("shouldTranslate") is False or fields.get("extractionState") == "stale":
            return
        source = localizations.get(language) or {"stringUnit": {"value": name}}
        old, places, first = localizations.get(self._to, {}), [], len(self.units)
        for place, segment, form in self._leaves(source, ()):
            if _varies_otherwise(source, old, place):
                continue
            found = (_at(old, place) or {}).get("stringUnit", {})
            stem = "/".join([name, *(part for part in place[: -1 if form else None] if part != "variations")])
            unit = Unit(
                segment,
                self.line_at(value.entry.start),
                form_key(stem, form) if form else stem,
                stem,
                form,
                note=str(fields.get("comment", "")),
                syntax="interface" if "%arg" in segment.text or "%#@" in segment.text else printf_syntax(segment.text),
                existing=str(found.get("value", "")) or None,
                is_reviewed=found.get("state") == "translated",
            )
            if form:
                unit.general_source = (_at(source, (*place[:-1], "other", "stringUnit")) or {}).get("value", "")
                unit.needs_count = needs_count(form, self._to)
            if form == "one" and not _at(source, (*place[:-1], "zero")):
                unit.with_count = singular_with_count(
                    segment, Segment(unit.general_source), categories(self._to).get(form)
                )
            if segment.text.strip():
                self.units.append(unit)
                places.append(place)
        self.messages.append([unit.key for unit in self.units[first:]])
        self._strings.append((value, source, old, places, first))

    def _leaves(self, node: dict[str, Any], place: Place) -> Iterator[tuple[Place, Segment, str | None]]:
        if "stringUnit" in node:
            yield place, Segment(node["stringUnit"]["value"] + ""), None
        for kind, variants in node.get("variations", {}).items():
            if kind == "plural" and all("stringUnit" in each for each in variants.values()):
                given = {name: Segment(each["stringUnit"]["value"] + "") for name, each in variants.items()}
                for form, segment in plural_segments(given, self._to).items():
                    yield (*place, "variations", kind, form), segment, form
                continue
            for name, each in variants.items():
                yield from self._leaves(each, (*place, "variations", kind, name))
        for name, each in node.get("substitutions", {}).items():
            yield from self._leaves(each, (*place, "substitutions", name))

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        edits = []
        for value, source, old, places, first in self._strings:
            new = deepcopy(old)
            for place, outcome in zip(places, outcomes[first : first + len(places)], strict=True):
                if isinstance(outcome, Target):
                    node = new
                    for depth, name in enumerate(place, 1):
                        own = (_at(source, place[:depth]) or {}).items()
                        node = node.setdefault(
                            name, {key: each for key, each in own if key in ("argNum", "formatSpecifier")}
                        )
                    state = "translated" if outcome.is_reviewed else "needs_review"
                    node["stringUnit"] = {"state": state, "value": outcome.text}
            if new != old:
                localizations = member(value, "localizations")
                edits.append(
                    self._set(localizations, self._to, new)
                    if localizations
                    else self._set(value, "localizations", {self._to: new})
                )
        return self.encoded(edited(self.text, edits))

    def _set(self, parent: Value, name: str, content: dict[str, Any]) -> Edit:
        """Xcode keeps keys in order."""
        outer = self.indentation_at(parent.entry.start)
        inner = outer and outer + self._step
        dumped = json.dumps(
            content,
            ensure_ascii=False,
            indent=self._step if inner else None,
            separators=(",", self._colon),
            sort_keys=True,
        )
        text = json.dumps(name) + self._colon + re.sub("\n", inner, dumped)
        if old := member(parent, name):
            return old.entry.start, old.entry.end, text
        if not parent.items:
            return parent.entry.inner_start, parent.entry.end - 1, inner + text + outer
        if following := next((item for item in parent.items if item.entry.name > name), None):
            return following.entry.start, following.entry.start, f"{text},{inner}"
        return parent.items[-1].entry.end, parent.items[-1].entry.end, f",{inner}{text}"


def _at(node: dict[str, Any], place: Place) -> dict[str, Any] | None:
    for name in place:
        node = node.get(name, {})
    return node or None


def _varies_otherwise(source: dict[str, Any], target: dict[str, Any], place: Place) -> bool:
    """A language may need a plural or a device's wording where the source has none, or do without the source's."""
    for depth in range(len(place) + 1):
        if depth < len(place) and place[depth] not in ("variations", "substitutions"):
            continue
        theirs = _at(target, place[:depth])
        if theirs and _shape(theirs) != _shape(_at(source, place[:depth]) or {"stringUnit": {}}):
            is_begun = "variations" in theirs or theirs.get("stringUnit", {}).get("value")
            return bool(is_begun)
    return False


def _shape(node: dict[str, Any]) -> set[str]:
    return {*node.get("variations", ()), *node.get("substitutions", ())}
