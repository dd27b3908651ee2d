"""A JSON text as a tree whose values know their place."""

import json
import re
from functools import partial

from phrasewright.errors import InputError
from phrasewright.files.encoding import content_start
from phrasewright.files.formats.document import Entry
from phrasewright.files.formats.keyed_tree import MAX_DEPTH, Value

_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*+:)?|[{}\[\]]|[^\s,{}\[\]"]++')
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)')


def read_json(text: str, escapes: bool = False) -> Value:
    """With `escapes`, a new string is written in ASCII."""
    text = without_comments(text)
    _check(text[content_start(text) :])
    encode = partial(json.dumps, ensure_ascii=escapes)
    unclosed, key = [Value(Entry("", 0, 0))], None
    for token in _TOKEN.finditer(text, content_start(text)):
        if token[2]:
            key = token
        elif token[0] in "}]":
            unclosed.pop().entry.end = token.end()
        else:
            value = Value(Entry(_string(key[1]) if key else "", (key or token).start(), token.end()), span=token.span())
            value.label, key = key.span(1) if key else (0, 0), None
            unclosed[-1].items.append(value)
            if token[1]:
                value.text, value.encode = _string(token[1]), encode
            elif token[0] in "{[":
                value.is_map, value.entry.inner_start, value.entry.separator = token[0] == "{", token.end(), ","
                value.span = token.start(), token.start()
                unclosed.append(value)
                if len(unclosed) > MAX_DEPTH:
                    line = text.count("\n", 0, token.start()) + 1
                    raise InputError(f"line {line}: the JSON nests too deeply; the limit is {MAX_DEPTH}")
    return unclosed[0].items[0]


def without_comments(text: str) -> str:
    """They become spaces, so that all else keeps its place."""
    if not re.search(r"(?<!:)//|/\*", text):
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
