"""TOML locale files, such as Hugo's and go-i18n's. The standard library checks the text, and this finds the places."""

import json
import re
import tomllib
from functools import partial
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Entry
from phrasewright.files.formats.keyed_tree import MAX_DEPTH, KeyedTree, Value, looks_like_a_locale_file

_ONE_LINE = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_STRING = re.compile(rf'''(?s)"""(?:[^\\]|\\.)*?"{{3,5}}|\'\'\'.*?\'{{3,5}}|{_ONE_LINE}''')
_NAME = rf"(?:[\w-]++|{_ONE_LINE})"
_KEY = rf"{_NAME}(?:[ \t]*+\.[ \t]*+{_NAME})*+"
_PAIR = re.compile(rf"({_KEY})[ \t]*+=[ \t]*+")
_HEADER = re.compile(rf"(\[\[?)[ \t]*+({_KEY})[ \t]*+\]\]?")
_DEEP_KEY = re.compile(rf"(?m)(?:^|[\[{{,])[ \t]*+({_NAME}(?:[ \t]*+\.[ \t]*+{_NAME}){{{MAX_DEPTH}}})")
_BLANK = re.compile(r"(?:[\s,]++|#[^\r\n]*+)*+")
_COMMENT = re.compile(r"(?:[ \t]*+#[^\r\n]*+)?")
_OTHER = re.compile(r"[^,\]}#\r\n]*[^\s,\]}#]")


def _end(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    assert match, "the text is valid TOML"
    return match.end()


def _name(key: str) -> str:
    return ".".join(tomllib.loads(f"k = {part}")["k"] if part[0] in "\"'" else part for part in re.findall(_NAME, key))


class TomlResource(KeyedTree):
    name = "toml"
    has_verbatim_lines = True
    suffixes = (".toml",)

    @classmethod
    def is_for_translation(cls, path: Path) -> bool:
        return looks_like_a_locale_file(path)

    def read_strings(self) -> None:
        text = self.text
        # The library's memory grows with the square of a key's depth.
        if deep := _DEEP_KEY.search("\n" * self.first + text[self.first :]):
            raise self.broken(deep.start(1), f"a key nests too deeply; the limit is {MAX_DEPTH}")
        try:
            tomllib.loads(text[self.first :])
        except (ValueError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            line = re.match(r"line (\d+)", place)
            raise InputError(
                f"line {line[1] if line else self.line_at(len(text))}: broken TOML: {cause[:200]}"
            ) from error
        table = root = Value(Entry("", self.first, len(text), inner_start=self.first), is_map=True)
        position, repeats = self.first, dict[str, int]()
        while (start := _end(_BLANK, text, position)) < len(text):
            if header := _HEADER.match(text, start):
                name, position = _name(header[2]), _end(_COMMENT, text, header.end())
                repeats[name] = repeats.get(name, -1) + 1
                name += f".{repeats[name]}" * (header[1] == "[[")
                root.items.append(table := Value(Entry(name, start, position, inner_start=position), is_map=True))
                continue
            value = self._pair(start, 0)
            value.note = " ".join(re.findall(r"#+ *(.*\S)", text[position:start]))
            position = table.entry.end = value.entry.end = _end(_COMMENT, text, value.entry.end)
            table.items.append(value)
        root.entry.end = len(text)
        self.tree = root
        self.add_tree(root)

    def _pair(self, start: int, depth: int) -> Value:
        key = _PAIR.match(self.text, start)
        assert key
        value = self._value(key.end(), depth)
        value.entry.name, value.entry.start, value.label = _name(key[1]), start, key.span(1)
        return value

    def _value(self, start: int, depth: int) -> Value:
        text = self.text
        if depth > MAX_DEPTH:
            raise self.broken(start, f"the values nest too deeply; the limit is {MAX_DEPTH}")
        if string := _STRING.match(text, start):
            read = tomllib.loads(f"k = {string[0]}")["k"]
            return Value(
                Entry("", *string.span()), span=string.span(), text=read, encode=partial(self._written, string[0])
            )
        if text[start] not in "[{":
            end = _end(_OTHER, text, start)
            return Value(Entry("", start, end), span=(start, end))
        value, position = (
            Value(Entry("", start, start, inner_start=start + 1, separator=","), is_map=text[start] == "{"),
            start + 1,
        )
        while text[position := _end(_BLANK, text, position)] not in "]}":
            value.items.append((self._pair if value.is_map else self._value)(position, depth + 1))
            position = value.items[-1].entry.end
        value.entry.end = position + 1
        return value

    def _written(self, old: str, text: str) -> str:
        quoted = json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
        if old.startswith(('"""', "'''")):
            lines = (json.dumps(line, ensure_ascii=False)[1:-1] for line in text.split("\n"))
            return '"""' + self.newline * (old[3] in "\r\n" or text[:1] == "\n") + self.newline.join(lines) + '"""'
        return f"'{text}'" if old[0] == "'" and "'" not in text and text.isprintable() else quoted
