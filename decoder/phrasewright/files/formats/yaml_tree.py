"""A YAML text as a tree whose values know their place, and how to write a scalar in the style that it has."""

import json
import re
from functools import partial
from typing import Any

import yaml

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Entry
from phrasewright.files.formats.keyed_tree import MAX_DEPTH, Value

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_RESOLVER = yaml.resolver.Resolver()
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_LABELS = ("Yes", "No", "On", "Off")
_PROPERTIES = re.compile(r"(?:[&!]\S*+\s++)*+")
_REST_OF_LINE = re.compile(r"(?:[ \t]++#[^\r\n]*+)?")
_COMMENTS = re.compile(r"(?:[ \t]*+#[^\r\n]*+(?:\r\n?|\n))++[ \t]*+\Z")


def read_yaml(text: str, start: int = 0, end: int | None = None) -> list[Value]:
    """Return the documents between two positions."""
    starts = [start, *(match.end() for match in _LINE_BREAK.finditer(text, start, end or len(text)))]

    def place(mark: Any) -> int:
        return int(starts[mark.line] + mark.column) if mark.line < len(starts) else end or len(text)

    try:
        return _Builder(text).build(
            [(event, place(event.start_mark), place(event.end_mark)) for event in _events(text[start:end])]
        )
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = text.count("\n", 0, place(mark) if mark else start + getattr(error, "position", 0)) + 1
        raise InputError(
            f"line {line}: broken YAML: {getattr(error, 'problem', None) or getattr(error, 'reason', '')}"
        ) from error


def _events(text: str) -> list[Any]:
    events, depth, anchors = [], 0, set()
    event: Any
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(
                problem=f"it nests too deeply; the limit is {MAX_DEPTH}", problem_mark=event.start_mark
            )
        if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
            mark: Any = event.start_mark
            raise yaml.MarkedYAMLError(problem=f"there is no anchor {event.anchor}", problem_mark=mark)
        anchors.add(getattr(event, "anchor", None))
        events.append(event)
    return events


class _Builder:
    def __init__(self, text: str) -> None:
        self._text, self._last = text, 0
        self._unclosed = [Value(Entry("", 0, 0))]
        self._keys: list[Value | None] = [None]  # for each open collection, the key that waits for its value
        self._flow = 0

    def build(self, events: list[tuple[Any, int, int]]) -> list[Value]:
        for event, start, end in events:
            if isinstance(event, yaml.CollectionEndEvent):
                value = self._unclosed.pop()
                self._keys.pop()
                self._last = value.entry.end = end if self._flow else self._last
                self._flow -= bool(self._flow)
                self._place(value)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._flow += bool(event.flow_style)
                key = self._keys[-1]
                inner = end if self._flow else self._header_end(key, start)
                entry = Entry("", start, end, inner_start=inner, separator="," * bool(self._flow))
                self._unclosed.append(Value(entry, is_map=isinstance(event, yaml.MappingStartEvent)))
                self._keys.append(None)
            elif isinstance(event, yaml.NodeEvent):
                self._place(self._scalar(event, start, end))
        return self._unclosed[0].items

    def _header_end(self, key: Value | None, start: int) -> int:
        """The end of the line that has a block's key and its anchor."""
        found = _LINE_BREAK.search(self._text, key.span[1]) if key else None
        return found.start() if found else start

    def _scalar(self, event: Any, start: int, end: int) -> Value:
        text = self._text
        end = max(start + len(text[start:end].rstrip()), start)
        first = min(_PROPERTIES.match(text, start, end).end(), end)  # type: ignore[union-attr]
        value = Value(Entry(getattr(event, "value", ""), start, end), span=(first, end))
        if (
            isinstance(event, yaml.ScalarEvent)
            and event.tag in (None, "!")
            and (event.style or _is_string(event.value) or self._is_label(event.value))
        ):
            value.text, value.encode = event.value, partial(_written, text[first:end], event.value, bool(self._flow))
        before = text[max(self._last, start - 2000) : start]
        if "#" in before and (comments := _COMMENTS.search(before)):
            value.note = " ".join(line.strip(" \t#") for line in comments[0].strip().splitlines())
        self._last = max(end, self._last)
        return value

    def _is_label(self, plain: str) -> bool:
        """YAML 1.1 reads these as booleans. With a capital, or under their own name, they are meant for readers."""
        key = self._keys[-1]
        is_own_name = key is not None and key.entry.name.lower() == plain.lower()
        return plain.capitalize() in _LABELS and (plain in _LABELS or is_own_name)

    def _place(self, value: Value) -> None:
        parent, key = self._unclosed[-1], self._keys[-1]
        if parent.is_map and key is None:
            self._keys[-1] = value
            return
        value.entry.name = key.entry.name if key else ""
        if key:
            value.entry.start, value.label, value.note, self._keys[-1] = key.entry.start, key.span, key.note, None
        if not self._flow:
            self._last = value.entry.end = _REST_OF_LINE.match(self._text, value.entry.end).end()  # type: ignore[union-attr]
        parent.items.append(value)


def _is_string(plain: str) -> bool:
    """Say whether it is a string, and not a boolean, a number, a date or one of Ruby's symbols."""
    tag = _RESOLVER.resolve(yaml.ScalarNode, plain, (True, False))  # type: ignore[no-untyped-call]
    return bool(tag.endswith(":str")) and not re.fullmatch(r":\S+", plain)


def _written(old: str, old_value: str, is_in_flow: bool, text: str) -> str:
    """Write a text in the old value's style if that reads back alike, and otherwise in double quotes."""
    if old.capitalize() in _LABELS:
        return _quoted(text)
    candidate, after = text, ""
    if old.startswith("'"):
        candidate = "'" + text.replace("'", "''") + "'"
    elif block := re.match(r"([|>][^\r\n]*)(\r\n?|\n)(?:[ \t]*(?:\r\n?|\n))*( *)", old):
        body = text.rstrip("\n")
        lines = (re.sub(r"(?m)(?<=\S)\n(?=\n*\S)", "\n\n", body) if old[0] == ">" else body).split("\n")
        candidate = block[2].join([block[1], *(line and block[3] + line for line in lines)])
        if re.search(r"^\S*\d", block[1]) or not block[3]:
            return candidate if block[3] and " \n" not in body else _quoted(text)  # the probe below has another depth
        after = old_value[len(old_value.rstrip("\n")) :]
    if not old.startswith('"'):
        try:
            read = yaml.load(f"k: [{candidate}]" if is_in_flow else f"k: {candidate}{after}", _LOADER)["k"]
        except (yaml.YAMLError, ValueError, TypeError, RecursionError):
            read = None
        if read == ([text] if is_in_flow else text) and (old[:1] in "'|>" or (_is_string(text) and "\n" not in text)):
            return candidate
    return _quoted(text)


def _quoted(text: str) -> str:
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", json.dumps(text, ensure_ascii=False)
    )
