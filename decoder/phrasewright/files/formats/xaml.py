"""WPF's resource dictionaries, with a `String` element for each text."""

from pathlib import Path

from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.keyed_tree import looks_like_a_locale_file
from phrasewright.files.formats.resource import Resource
from phrasewright.files.formats.xml_document import XmlDocument, has_root
from phrasewright.files.formats.xml_file import local_name
from phrasewright.files.frameworks.framework import Leaf
from phrasewright_client.segments import Segment

_KEY = "{http://schemas.microsoft.com/winfx/2006/xaml}Key"


class XamlDictionary(XmlDocument, Resource):
    name = "xaml"
    suffixes = (".xaml", ".axaml")
    root_name = "ResourceDictionary"

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        return has_root(head, cls.root_name)

    @classmethod
    def is_for_translation(cls, path: Path) -> bool:
        return looks_like_a_locale_file(path)

    def read_strings(self) -> None:
        self.root = self.entry(self.file.root, "", holds_entries=True)
        for element, note in self.with_comments(self.file.root):
            key = element.get(_KEY, "")
            entry = self.entry(element, f"{local_name(element)} {key}", self.root)
            if local_name(element) != "String" or not key or len(element):
                continue
            text = element.text or ""
            unit = Unit(Segment(text), self.line_of(element), key, note=note)
            leaf = Leaf((key,), text, {}, self.purpose.path, self.name)
            self.add_string(unit, leaf, self.content_span(element), self.escaped, entry)
