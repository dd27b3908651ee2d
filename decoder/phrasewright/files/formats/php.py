"""PHP files that return an array of strings, as Laravel's do."""

import re

import tree_sitter_php
from tree_sitter import Node

from phrasewright.files.encoding import as_ascii
from phrasewright.files.formats.keyed_tree import Value
from phrasewright.files.formats.syntax_tree import CodeFile, parts

_ESCAPE = re.compile(rb'\\(?:u\{([0-9a-fA-F]{1,6})\}|x([0-9a-fA-F]{1,2})|([0-7]{1,3})|([ntrvef\\$"]))')
_LETTERS = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"v": b"\v", b"e": b"\x1b", b"f": b"\f"}
_IN_DOUBLE_QUOTES = str.maketrans({"\\": "\\\\", '"': '\\"', "$": "\\$", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_LITERAL_PARTS = ("string_content", "escape_sequence")


def _unescaped(match: re.Match[bytes]) -> bytes:
    if match[1]:
        return chr(min(int(match[1], 16), 0x10FFFF)).encode(errors="replace")
    if match[2]:
        return bytes([int(match[2], 16)])
    if match[3]:
        return bytes([int(match[3], 8) & 0xFF])
    return _LETTERS.get(match[4], match[4])


def _in_single_quotes(text: str) -> str:
    return "'" + re.sub(r"\\(?=[\\']|\Z)|'", r"\\\g<0>", text) + "'"


def _in_double_quotes(text: str) -> str:
    return f'"{text.translate(_IN_DOUBLE_QUOTES)}"'


class PhpArray(CodeFile):
    name = "php"
    suffixes = (".php",)

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        return bool(re.search(rb"(?im)(?:^|\r|<\?php\s+|;\s*)(?:return|\$\w+\s*=)\s*(?:\[|array\s*\()", as_ascii(head)))

    def grammar(self) -> object:
        return tree_sitter_php.language_php()

    def exported(self, program: Node) -> Node:
        assigned: dict[str, Node] = {}
        for statement in parts(program):
            content = next(iter(parts(statement)), None)
            if content is None:
                continue
            if content.type == "assignment_expression":
                name, value = parts(content)
                assigned[self.spelled(name)] = value
            elif statement.type == "return_statement":
                returned = assigned.get(self.spelled(content), content)
                if self.opening_of(returned):
                    return returned
        raise self.broken(0, "a PHP locale file returns an array, and this one does not")

    def read_strings(self) -> None:
        super().read_strings()
        if any(re.search(r"(?<![\w:/]):[a-zA-Z_]{2}", unit.segment.text) for unit in self.units):
            self.choose_syntax("laravel")

    def opening_of(self, node: Node) -> Node | None:
        if node.type != "array_creation_expression":
            return None
        return next(child for child in node.children if child.type in ("[", "("))

    def key_and_value(self, member: Node) -> tuple[Node | None, Node]:
        *key, value = parts(member)
        return next(iter(key), None), value

    def read_string(self, node: Node, value: Value) -> None:
        written = self.spelled(node)
        is_literal = all(part.type in _LITERAL_PARTS for part in parts(node))
        if node.type == "string" and written.startswith("'"):
            value.text = re.sub(r"\\([\\'])", r"\1", written[1:-1])
            value.encode = _in_single_quotes
        elif written.startswith('"') and node.type == "encapsed_string" and is_literal:
            value.text = _ESCAPE.sub(_unescaped, written[1:-1].encode()).decode(errors="replace")
            value.encode = _in_double_quotes
