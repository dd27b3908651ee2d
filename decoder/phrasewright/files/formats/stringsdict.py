"""Apple's .stringsdict files: property lists of format strings and their plural forms."""

from xml.etree.ElementTree import Element

from phrasewright.files.formats.document import Entry, Unit
from phrasewright.files.formats.resource import Form, Resource
from phrasewright.files.formats.xml_document import XmlDocument
from phrasewright.language.plurals import CATEGORIES
from phrasewright.text.messages.c import printf_syntax
from phrasewright_client.segments import Segment


class StringsDict(XmlDocument, Resource):
    name = "stringsdict"
    suffixes = (".stringsdict",)
    root_name = "plist"
    shows_key_if_missing = True

    def read_strings(self) -> None:
        if (top := self.file.root.find("dict")) is None:
            raise self.broken(self.file.places[self.file.root].start, "the property list has no dict")
        self.root = self.entry(top, "", holds_entries=True)
        self._read_dict(top, (), self.root)

    def _read_dict(self, parent: Element, path: tuple[str, ...], holder: Entry) -> None:
        keys, values, forms = parent[::2], parent[1::2], {}
        if len(keys) != len(values) or any(key.tag != "key" for key in keys):
            raise self.broken(self.file.places[parent].start, "a dict needs a value after each key")
        for key, value in zip(keys, values, strict=True):
            name = key.text or ""
            entry = self.entry(value, name, holder, holds_entries=value.tag == "dict")
            entry.start = self.file.places[key].start
            if value.tag == "dict":
                self._read_dict(value, (*path, name), entry)
            elif value.tag == "string" and not name.endswith("TypeKey"):
                text, own = value.text or "", path if name == "NSStringLocalizedFormatKey" else (*path, name)
                syntax = "interface" if "#@" in text else printf_syntax(text)
                unit = Unit(Segment(text), self.line_of(value), "/".join(own), syntax=syntax)
                if name in CATEGORIES:
                    forms[name] = Form(unit, self.content_span(value), self.escaped, entry, self.content_span(key))
                else:
                    self.add(unit, self.content_span(value), self.escaped, entry)
        self.add_plural("/".join(path), forms)
