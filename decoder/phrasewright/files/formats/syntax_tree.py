"""Locale files that are source code. tree-sitter parses them, and nothing in them is run."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from tree_sitter import Language, Node, Parser

from phrasewright.files.formats.document import Entry
from phrasewright.files.formats.keyed_tree import MAX_DEPTH, KeyedTree, Value
from phrasewright.language.codes import languages_in_name
from phrasewright.text.edits import Span

_SIMPLE_VALUES = ("number", "integer", "float", "true", "false", "boolean", "null", "undefined")


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def descendants(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.children)


class CodeFile(KeyedTree):
    """A subclass says where the strings are, and how its language writes a container, a member and a string."""

    has_verbatim_lines = True
    wrapping = ("", "")  # makes the file's text a program

    @classmethod
    def is_for_translation(cls, path: Path) -> bool:
        return bool(languages_in_name(path.stem) or languages_in_name(path.parent.name))

    def grammar(self) -> object:
        raise NotImplementedError

    def exported(self, program: Node) -> Node:
        """Return the container that holds the strings."""
        raise NotImplementedError

    def opening_of(self, node: Node) -> Node | None:
        """Return the bracket that begins a container, or None for anything else."""
        raise NotImplementedError

    def key_and_value(self, member: Node) -> tuple[Node | None, Node]:
        raise NotImplementedError

    def read_string(self, node: Node, value: Value) -> None:
        """Sets the value's text and its way of writing, if the node is a plain string."""
        raise NotImplementedError

    def read_strings(self) -> None:
        before, after = self.wrapping
        code = before + self.text[self.first :] + after
        self._shift = self.first - len(before)
        self._byte_starts = [] if code.isascii() else [0, *accumulate(len(each.encode()) for each in code)]
        program = Parser(Language(self.grammar())).parse(code.encode()).root_node
        if program.has_error:
            fault = next((node for node in descendants(program) if node.is_error or node.is_missing), program)
            cause = f"expected {fault.type!r}" if fault.is_missing else f"{self.spelled(fault)[:40]!r} is not expected"
            raise self.broken(max(self.span_of(fault)[0], 0), f"broken syntax: {cause}")
        self.add_tree(self._value(self.exported(program), 0))

    def span_of(self, node: Node) -> Span:
        start, end = node.byte_range
        if self._byte_starts:
            start = bisect_left(self._byte_starts, start)
            end = bisect_left(self._byte_starts, end)
        return start + self._shift, end + self._shift

    def spelled(self, node: Node) -> str:
        return (node.text or b"").decode()

    def _value(self, node: Node, depth: int) -> Value:
        start, end = self.span_of(node)
        value = Value(Entry("", start, end), span=(start, end))
        opening = self.opening_of(node)
        if opening is None:
            self.read_string(node, value)
            value.is_expression = value.text is None and node.type not in _SIMPLE_VALUES
            return value
        if depth > MAX_DEPTH:
            raise self.broken(start, f"it nests too deeply; the limit is {MAX_DEPTH}")
        value.span = start, start
        value.entry.inner_start = self.span_of(opening)[1]
        value.entry.separator = ","
        value.items = [self._member(member, depth) for member in parts(node)]
        has_keys = any(item.label != (0, 0) for item in value.items)
        value.is_map = has_keys or opening.type == "{" or not value.items
        return value

    def _member(self, member: Node, depth: int) -> Value:
        key, content = self.key_and_value(member)
        value = self._value(content, depth + 1)
        value.entry.start, value.entry.end = self.span_of(member)
        value.entry.name = self.spelled(member)[:80]  # of one with no key, such as `...other`
        if key:
            name = Value(Entry("", 0, 0))
            self.read_string(key, name)
            value.entry.name = self.spelled(key) if name.text is None else name.text
            value.label = self.span_of(key)
        comment = member.prev_sibling
        if comment and comment.type == "comment" and self.indentation_at(self.span_of(comment)[0]):
            value.note = " ".join(line.strip(" \t/*#|") for line in self.spelled(comment).splitlines()).strip()
        return value
