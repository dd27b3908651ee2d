"""Android's string resources. Their text has a second layer of quoting inside XML's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from phrasewright.files.formats.document import Entry, Unit
from phrasewright.files.formats.resource import VERBATIM, Form, Resource
from phrasewright.files.formats.xml_document import XmlDocument, has_root
from phrasewright.files.formats.xml_file import local_name
from phrasewright.files.frameworks.android import is_stored_array, is_stored_string
from phrasewright.files.frameworks.registry import is_never_translated
from phrasewright.text.messages.c import printf_syntax
from phrasewright_client.segments import Segment

_MARKUP = re.compile(r"""(?s)<!\[CDATA\[(?P<cdata>.*?)\]\]>|<!--.*?-->|<(?:"[^"]*+"|'[^']*+'|[^>])*+>""")
_QUOTE_ENTITIES = {"&quot;": '"', "&#34;": '"', "&#x22;": '"', "&apos;": "'", "&#39;": "'", "&#x27;": "'"}
_TOKEN = re.compile(r'\\u[0-9a-fA-F]{4}|\\(?s:.)|"|[ \t\r\n]+')
_UNESCAPED = {"n": "\n", "t": "\t"}
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"})
_NOT_TRANSLATED = re.compile(r"(?s)<(\w+:g)\b[^>]*(?<!/)>.*?</\1>")
_REFERENCE = re.compile(r"\s*[@?][\w.+*]*[:/]?[\w./]+\s*")
_ARRAYS = ("string-array", "array")
_NO_STRING = re.compile(r"\s*(?:#[0-9a-fA-F]{3,8}|-?[\d.]+(?:[ds]p|dip|px|%)?|true|false)\s*")
_LIMIT = re.compile(r"(?i)CHAR.LIMIT ?= ?(\d{1,5})")


def _pieces(content: str) -> Iterator[tuple[str, bool | None]]:
    """Markup, with None, and text, with whether it is in CDATA."""
    position = 0
    for match in _MARKUP.finditer(content):
        yield content[position : match.start()], False
        is_cdata, position = match["cdata"] is not None, match.end()
        yield from [("<![CDATA[", None), (match["cdata"], True), ("]]>", None)] if is_cdata else [(match[0], None)]
    yield content[position:], False


def _plain_quotes(text: str) -> str:
    """To aapt, an entity for a quotation mark is that mark."""
    return re.sub("|".join(_QUOTE_ENTITIES), lambda entity: _QUOTE_ENTITIES[entity[0]], text)


def _decoded(content: str) -> str:
    parts, is_quoted = [], False

    def read(token: re.Match[str]) -> str:
        nonlocal is_quoted
        is_quoted ^= token[0] == '"'
        if token[0][0] != "\\":
            return "" if token[0] == '"' else token[0].replace("\r\n", "\n") if is_quoted else " "
        character = chr(int(token[0][2:], 16)) if len(token[0]) == 6 else _UNESCAPED.get(token[0][1], token[0][1])
        is_plain = len(token[0]) == 2 or character.isspace() or (character.isprintable() and character not in "<>&")
        return character if is_plain else f"\ue000{token[0][2:]}"

    for text, in_cdata in _pieces(content.strip()):
        parts.append(text if in_cdata is None else _TOKEN.sub(read, text if in_cdata else _plain_quotes(text)))
    return "".join(parts)


def _encoded(text: str) -> str:
    parts = [
        piece
        if in_cdata is None
        else re.sub("(?<= ) ", r"\\u0020", (piece if in_cdata else _plain_quotes(piece)).translate(_ESCAPES))
        for piece, in_cdata in _pieces(text)
    ]
    written = re.sub("\ue000(?=[0-9a-fA-F]{4})", r"\\u", "".join(parts))
    return re.sub(r"\A | \Z", r"\\u0020", re.sub(r"\A(?=[@?])", r"\\", written))


class AndroidStrings(XmlDocument, Resource):
    name = "android"
    suffixes = (".xml",)
    root_name = "resources"

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        return has_root(head, "resources") and bool(
            re.search(rb"<(?:string|plurals|array)|<resources[^>]*/>|<resources[^>]*>\s*</", head.replace(b"\0", b""))
        )

    def read_strings(self) -> None:
        root = self.file.root
        self.root = self.entry(root, "", holds_entries=True)
        if language := root.get("{http://schemas.android.com/tools}locale"):
            self.source_languages = {language}
            self.fixed_edits.append(self.file.retagged(root, {"tools:locale": self.purpose.to}))
        for element, note in self.with_comments(root):
            kind, key = local_name(element), "@".join(filter(None, (element.get("name"), element.get("product"))))
            key = key if kind == "string" else f"{kind}/{key}"
            entry = self.entry(element, key, self.root, holds_entries=kind == "plurals")
            entry.is_local = "false" in (element.get("translatable"), root.get("translatable"))
            if kind == "string" and (entry.is_local or is_never_translated(self.purpose.path)):
                self.untranslated[key] = _decoded(self.file.inner(element))
            if entry.is_local or self._is_stored(element):
                entry.is_local = True
                entry.is_frozen = bool("".join(element.itertext()).strip())
                continue
            first = len(self.units)
            if kind == "string":
                self._add_string(element, key, note, entry)
            elif kind in _ARRAYS:
                for index, item in enumerate(element):
                    self._add_string(item, f"{key}/{index}", note, entry)
            elif kind == "plurals":
                self.add_plural(key, {item.get("quantity", ""): self._form(item, note, entry) for item in element})
            has_text = any(not unit.is_constant for unit in self.units[first:])
            entry.is_local = not has_text and not entry.children

    def _is_stored(self, element: Element) -> bool:
        """Say whether it is a value that the program stores or looks up."""
        name, file = element.get("name", ""), self.purpose.path
        if is_never_translated(file):
            return True
        if local_name(element) in _ARRAYS:
            return is_stored_array(name, [item.text or "" for item in element], file)
        return local_name(element) == "string" and is_stored_string(name, self.file.inner(element), file)

    def _add_string(self, element: Element, key: str, note: str, entry: Entry) -> None:
        unit = self._unit(element, key, note)
        content = self.file.inner(element)
        if _REFERENCE.fullmatch(content) or (key.startswith("array/") and _NO_STRING.fullmatch(content)):
            reference = replace(unit, segment=Segment(VERBATIM + content))
            self.add_constant(reference, self.content_span(element), _encoded, entry)
        else:
            self.add(unit, self.content_span(element), _encoded, entry)

    def _form(self, item: Element, note: str, parent: Entry) -> Form:
        entry = self.entry(item, item.get("quantity", ""), parent)
        label = re.compile(r"""quantity\s*=\s*["']([^"']*)""").search(self.text, entry.start, entry.inner_start)
        if not label:
            raise self.broken(entry.start, "an item of a plural needs a quantity")
        return Form(self._unit(item, "", note), self.content_span(item), _encoded, entry, label.span(1))

    def _unit(self, element: Element, key: str, note: str) -> Unit:
        content = self.file.inner(element)
        text = "" if _REFERENCE.fullmatch(content) else _decoded(content)
        kept = [match.span() for match in re.finditer(f"{_NOT_TRANSLATED.pattern}|(?:\ue000[0-9a-fA-F]{{4}})+", text)]
        syntax = "interface" if element.get("formatted") == "false" else printf_syntax(text)
        limit = int(found[1]) if (found := _LIMIT.search(note)) else 0
        return Unit(
            Segment(text, "xml", protected=kept), self.line_of(element), key, note=note, syntax=syntax, max_length=limit
        )
