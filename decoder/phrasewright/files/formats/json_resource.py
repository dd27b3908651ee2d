"""Nested JSON resource files, Flutter's ARB, and the catalogues of FormatJS and of browser extensions."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from phrasewright.files.encoding import decode
from phrasewright.files.formats.json_tree import member, read_json
from phrasewright.files.formats.keyed_tree import KeyedTree, Value

# Where every object has one of these keys, the rest of it is for translators.
_MESSAGE_KEYS = ("message", "defaultMessage")
_BESIDE_MESSAGE = ("description", "placeholders", "id")


class JsonResource(KeyedTree):
    name = "json"
    tools_fill_in_blanks = True
    suffixes = (".json", ".arb")

    @classmethod
    def source_from(cls, own: bytes | None, catalogues: Sequence[bytes]) -> bytes:
        """Every key that a catalogue has, except those that name a string of another file, as `auth.failed` does."""
        keys = (item.entry.name for data in catalogues for item in read_json(decode(data)[0]).items)
        texts = {key: key for key in keys if not re.fullmatch(r"[\w-]+(?:(?:\.|::)[\w-]+)+", key)}
        return json.dumps(texts, ensure_ascii=False, indent=4).encode() + b"\n"

    def spelling_habit(self, style: bytes) -> bool:
        """Say whether it escapes all but ASCII."""
        style = style or self.data
        return style.isascii() and b"\\u" in style

    def read_strings(self) -> None:
        root = read_json(self.text, escapes=self.spelling_habit(self.purpose.style))
        entries = [item for item in root.items if item.items or item.text is not None]
        messages = (member(item, _MESSAGE_KEYS[0]) or member(item, _MESSAGE_KEYS[1]) for item in entries)
        first = next(messages, None)
        self._is_catalog = bool(first) and all(messages)
        by_name = {item.entry.name: item for item in root.items}
        has_metadata = '"@' in self.text
        for item in root.items if self._is_catalog or has_metadata else ():
            described = member(item if self._is_catalog else by_name.get(f"@{item.entry.name}"), "description")
            for each in (item, *item.items) if described else ():
                each.note = (described and described.text) or ""
        syntax = "flutter" if self.purpose.path.suffix.lower() == ".arb" or "@@locale" in by_name else ""
        if locale := by_name.get("@@locale"):
            self.source_languages = {locale.text or ""} - {""}
            self.fixed_edits.append((*locale.span, json.dumps(self.purpose.to.replace("-", "_"))))
        if self._is_catalog and first and first.entry.name == "defaultMessage":
            syntax = "icu"
        elif self._is_catalog and self.purpose.path.name.lower() == "messages.json":
            syntax = "webext"
        self.add_tree(root)
        self.units = [replace(unit, syntax=syntax) for unit in self.units] if syntax else self.units

    def skips(self, value: Value, path: tuple[str, ...]) -> bool:
        if not self._is_catalog and not path[-1].startswith(("@", "$")):
            return False
        # ARB keeps its metadata under keys with @. Laravel's keys are sentences, which may begin with one.
        value.entry.is_local = path[-1].startswith("@") and path[-1] != "@@locale" and " " not in path[-1]
        is_metadata = value.entry.is_local or path[-1] in ("$schema", "@@locale")
        return is_metadata or (self._is_catalog and len(path) == 2 and path[1] in _BESIDE_MESSAGE)
