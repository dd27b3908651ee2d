"""JavaScript and TypeScript modules that export an object, and JSON5, which is such an object alone."""

import re
from functools import partial
from typing import ClassVar

import tree_sitter_typescript
from tree_sitter import Node

from phrasewright.files.encoding import as_ascii
from phrasewright.files.formats.keyed_tree import Value
from phrasewright.files.formats.syntax_tree import CodeFile, descendants, parts
from phrasewright.language.codes import base_language

_ESCAPE = re.compile(r"(?s)\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_CONTINUED_LINES = ("\n", "\r", "\r\n", "\u2028", "\u2029")
_WRAPPERS = ("as_expression", "satisfies_expression", "parenthesized_expression")


def _unescaped(match: re.Match[str]) -> str:
    if number := match[1] or match[2] or match[3]:
        return chr(min(int(number, 16), 0x10FFFF))
    return "" if match[4] in _CONTINUED_LINES else _LETTERS.get(match[4], match[4])


def _quoted(quote: str, text: str) -> str:
    text = text.replace("\\", "\\\\").replace(quote, f"\\{quote}")
    text = text.replace("${", "\\${") if quote == "`" else text.replace("\n", "\\n")
    text = re.sub("[\0-\x08\x0b-\x1f\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", text)
    return quote + text.replace("\t", "\\t") + quote


class ScriptModule(CodeFile):
    name = "js"
    suffixes: ClassVar[tuple[str, ...]] = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        # In a large file, the export comes after the head.
        return bool(re.search(rb"(?m)\bexport\s|\bmodule\.exports\b|^const \w+[^=\n]*= \{", as_ascii(head)))

    def grammar(self) -> object:
        return tree_sitter_typescript.language_typescript()

    def exported(self, program: Node) -> Node:
        declared: dict[str, Node] = {}
        defaults: list[Node] = []
        named: list[Node] = []
        for statement in parts(program):
            is_export = statement.type == "export_statement"
            for name, content in self._declarations(statement.child_by_field_name("declaration") or statement):
                declared[name] = content
                named += [content] * is_export
            if content_by_default := self._default_export(statement):
                defaults.append(content_by_default)
            for clause in parts(statement) if is_export else ():
                names = (self.spelled(each.children[0]) for each in parts(clause) if each.type == "export_specifier")
                named += [declared[name] for name in names if name in declared]
        objects = [found for node in defaults or named if (found := self._object_in(node, declared))]
        if len(objects) != 1:
            raise self.broken(0, f"a locale module exports one object of strings, and this one exports {len(objects)}")
        self._rename_after_the_target(program, declared)
        return objects[0]

    def _declarations(self, statement: Node) -> list[tuple[str, Node]]:
        declarators = (each for each in parts(statement) if each.type == "variable_declarator")
        pairs = ((each.child_by_field_name("name"), each.child_by_field_name("value")) for each in declarators)
        return [(self.spelled(name), content) for name, content in pairs if name and content]

    def _default_export(self, statement: Node) -> Node | None:
        if statement.type == "export_statement":
            return statement.child_by_field_name("value")
        for assignment in parts(statement):
            left = assignment.child_by_field_name("left")
            if left and self.spelled(left) == "module.exports":
                return assignment.child_by_field_name("right")
        return None

    def _object_in(self, node: Node, declared: dict[str, Node]) -> Node | None:
        """Find the object, also through `as const`, a name, or a call such as `Object.freeze({...})`."""
        unused = dict(declared)
        while node.type != "object":
            arguments = node.child_by_field_name("arguments")
            if node.type in _WRAPPERS:
                node = parts(node)[0]
            elif arguments and len(parts(arguments)) == 1:
                node = parts(arguments)[0]
            elif self.spelled(node) in unused:
                node = unused.pop(self.spelled(node))
            else:
                return None
        return node

    def _rename_after_the_target(self, program: Node, declared: dict[str, Node]) -> None:
        """`export const en` becomes `export const de`, and `enUS` becomes `deDE`."""
        own = re.compile(rf"{base_language(self.purpose.source)}(?:_?[A-Z]{{2}})?")
        for name in filter(own.fullmatch, declared):
            new_name = re.sub(r"\W|_", "_" * ("_" in name), self.purpose.to)
            uses = (node for node in descendants(program) if node.type == "identifier" and self.spelled(node) == name)
            self.fixed_edits += [(*self.span_of(node), new_name) for node in uses]

    def opening_of(self, node: Node) -> Node | None:
        return node.children[0] if node.type in ("object", "array") else None

    def key_and_value(self, member: Node) -> tuple[Node | None, Node]:
        if member.type != "pair":
            return None, member
        return member.child_by_field_name("key"), member.child_by_field_name("value") or member

    def read_string(self, node: Node, value: Value) -> None:
        is_computed = any(child.type == "template_substitution" for child in node.children)
        if node.type not in ("string", "template_string") or is_computed:
            return
        written = self.spelled(node).replace("\r\n", "\n")
        text = _ESCAPE.sub(_unescaped, written[1:-1])
        value.text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # joins pairs
        value.encode = partial(_quoted, written[0])


class Json5(ScriptModule):
    name = "json5"
    suffixes = (".json5", ".jsonc")
    wrapping = ("(", "\n)")

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        return True

    def exported(self, program: Node) -> Node:
        statements = parts(program)
        content = parts(parts(statements[0])[0])[0]
        if len(statements) > 1 or not self.opening_of(content):
            raise self.broken(0, "expected one object or list")
        return content
