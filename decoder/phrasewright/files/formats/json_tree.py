"""A JSON text as a tree whose values know their place."""

import json
import re
from functools import partial

from phrasewright.errors import InputError
from phrasewright.files.encoding import content_start
from phrasewright.files.formats.document import Entry
from phrasewright.files.formats.keyed_tree import MAX_DEPTH, Value

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# A value with its key, or a closing bracket.
_TOKEN = re.compile(rf'(?:({_STRING})\s*+:\s*+)?+(({_STRING})|[{{\[]|[^\s,{{}}\[\]"]++)|[}}\]]')
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)')


def read_json(text: str, escapes: bool = False) -> Value:
    """With `escapes`, a new string is written in ASCII."""
    text = without_comments(text)
    _check(text[content_start(text) :])
    encode = partial(json.dumps, ensure_ascii=escapes)
    unclosed = [Value(Entry("", 0, 0))]
    for token in _TOKEN.finditer(text, content_start(text)):
        key, written, string = token.groups()
        if written is None:
            unclosed.pop().entry.end = token.end()
            continue
        start, end = token.span()
        value = Value(Entry(_string(key) if key else "", start, end), token.span(1) if key else (0, 0), token.span(2))
        unclosed[-1].items.append(value)
        if string:
            value.text = _string(string)
            value.encode = encode
        elif written in "{[":
            value.is_map, value.entry.inner_start, value.entry.separator = written == "{", end, ","
            value.span = end - 1, end - 1
            unclosed.append(value)
            if len(unclosed) > MAX_DEPTH:
                line = text.count("\n", 0, end) + 1
                raise InputError(f"line {line}: the JSON nests too deeply; the limit is {MAX_DEPTH}")
    return unclosed[0].items[0]


def without_comments(text: str) -> str:
    """They become spaces, so that all else keeps its place."""
    if text.count("//") == text.count("://") and "/*" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def member(value: Value | None, name: str) -> Value | None:
    return next((item for item in value.items if item.entry.name == name), None) if value else None


def _string(written: str) -> str:
    return str(json.loads(written)) if "\\" in written else written[1:-1]


def _check(text: str) -> None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg
        if text.startswith(("}", "]"), error.pos) and text[: error.pos].rstrip().endswith(","):
            cause = "the last item is followed by a comma"
        raise InputError(f"line {error.lineno}: broken JSON: {cause}") from error
    except (RecursionError, ValueError) as error:
        raise InputError("line 1: the JSON nests too deeply, or has an overlong number") from error
