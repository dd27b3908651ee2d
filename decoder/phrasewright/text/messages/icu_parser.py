"""Reads ICU's MessageFormat into a tree. Its dialects differ in what an apostrophe does."""

import re
from collections.abc import Callable

from phrasewright.errors import InputError
from phrasewright.text.codes import Code
from phrasewright.text.edits import Span
from phrasewright.text.limits import MAX_ICU_DEPTH
from phrasewright.text.messages.scanning import HIDDEN, hidden
from phrasewright.text.messages.selectors import Count, Selector, Tree
from phrasewright.text.messages.template import Written, cut

_KEY_NAME = r"=-?\d{1,9}(?:\.\d+)?|[\w.-]{1,80}+(?: [\w.-]{1,80}+){0,8}"  # Angular allows spaces
SELECTOR = re.compile(
    r"\{\s*+([\w.-]++)\s*+,\s*+(plural|selectordinal|select)\s*+,\s*+(?:offset\s*+:\s*+(\d++))?"
    rf"(?=\s*+(?:{_KEY_NAME})\s*+\{{)"
)
_KEY = re.compile(rf"\s*+({_KEY_NAME})\s*+\{{")
_END = re.compile(r"\s*+\}")
_QUOTED = r"(?P<quoted>'[{}#](?:[^']|'')*+')|(?P<apostrophe>'')|"
_PLAIN = r"(?P<argument>\{\{[^{}]*+\}\}|\{[^{}]*+\})|(?P<signs>#++)|[^'{}#]++|'"
_TOKENS = {True: re.compile(_QUOTED + _PLAIN), False: re.compile(_PLAIN)}
_ENGLISH_SUFFIX = re.compile(r"(?:st|nd|rd|th)\b")
_NAME = re.compile(r"\{\s*([\w.$-]+)")
_CODE_SPAN = re.compile(r"`[^`]{1,2000}`")

Scan = Callable[[str], list[Code]]  # the codes in a masked text


def without_code_spans(masked: str) -> str:
    """A message between backticks is only quoted."""
    return hidden(masked, (span.span() for span in _CODE_SPAN.finditer(masked) if SELECTOR.search(span[0])))


class IcuParser:
    def __init__(self, text: str, masked: str, quotes: bool) -> None:
        self._text, self._masked, self._tokens = text, without_code_spans(masked), _TOKENS[quotes]

    def parse(self, scan: Scan) -> Tree:
        """`scan` finds the other codes, in the text that ICU's own leave."""
        start, end = len(self._text) - len(self._text.lstrip()), len(self._text.rstrip())
        self._texts: list[Span] = []
        tree, position = self._parts(min(start, end), end, None, 0)
        if position < end:
            raise _broken(position, "a closing brace has no opening one")
        plain = [HIDDEN] * len(self._text)
        for first, last in self._texts:
            plain[first:last] = self._masked[first:last]
        return _with_codes(tree, scan("".join(plain)))

    def _parts(self, position: int, end: int, plural: re.Match[str] | None, depth: int) -> tuple[Tree, int]:
        """Up to the end, or to a closing brace."""
        if depth > MAX_ICU_DEPTH:
            raise InputError(f"the ICU message nests too deeply at character {position}; the limit is {MAX_ICU_DEPTH}")
        masked, tree = self._masked, Tree()
        while position < end and masked[position] != "}":
            if opening := SELECTOR.match(masked, position):
                selector, position = self._selector(opening, end, plural, depth)
                tree.append(selector)
            elif token := self._tokens.match(masked, position, end):
                position = self._add(tree, token, plural)
            else:
                raise _broken(position, "a brace is not closed")
        return tree, position

    def _selector(
        self, opening: re.Match[str], end: int, plural: re.Match[str] | None, depth: int
    ) -> tuple[Selector, int]:
        name, kind, written = opening[1], opening[2], opening[0].rstrip()
        selector = Selector(
            Written(written, (opening.start(), opening.start() + len(written))), name, kind, {}, {}, text=self._masked
        )
        position = opening.end()
        while key := _KEY.match(self._masked, position):
            if key[1] in selector.branches:
                raise _broken(key.start(1), f"the {kind} of {name!r} has the branch {key[1]!r} twice")
            selector.key_spans[key[1]] = key.span(1)
            selector.branches[key[1]], position = self._parts(
                key.end(), end, plural if kind == "select" else opening, depth + 1
            )
            position += 1
        if not selector.branches or not (closing := _END.match(self._masked, position)):
            raise _broken(opening.start(), f"the {kind} of {name!r} needs branches in braces, and a closing brace")
        return selector, closing.end()

    def _add(self, tree: Tree, token: re.Match[str], plural: re.Match[str] | None) -> int:
        start, end = token.span()
        written = self._text[start:end]
        if token.lastgroup == "signs" and plural:
            suffix = plural[2] == "selectordinal" and _ENGLISH_SUFFIX.match(self._masked, start + 1)
            end = suffix.end() if suffix else start + 1
            code = Code(start, end, "variable", self._text[start:end], f"{{{plural[1]}}}")
            tree.append(
                Count(code, plural[1], is_number_sign=True, has_offset=bool(plural[3] and plural[3].strip("0")))
            )
        elif token.lastgroup == "argument":
            name = named[1] if (named := _NAME.match(written)) else ""
            tree.append(Count(Code(start, end, "variable", written, f"{{{name}}}" if name else written), name))
        elif token.lastgroup == "apostrophe":
            tree.append(Code(start, end, "text", written, shown="'"))
        elif token.lastgroup:
            tree.append(Code(start, end, "variable", written, shown="#" * (token.lastgroup == "signs")))
        else:
            self._texts.append((start, end))
            tree.append((tree.pop()[0] if tree and isinstance(tree[-1], tuple) else start, end))  # type: ignore[index]
        return end


def _with_codes(tree: Tree, codes: list[Code]) -> Tree:
    result = Tree()
    for part in tree:
        if isinstance(part, Selector):
            part.branches.update({key: _with_codes(branch, codes) for key, branch in part.branches.items()})
        result += cut(part, codes) if isinstance(part, tuple) else [part]
    return result


def _broken(position: int, cause: str) -> InputError:
    return InputError(f"broken ICU message at character {position + 1}: {cause}")
