""".NET's .resx and .resw files."""

import re
from collections.abc import Iterator

from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.resource import Resource
from phrasewright.files.formats.xml_document import XmlDocument
from phrasewright.files.frameworks.dotnet import is_designers
from phrasewright.text.edits import Span
from phrasewright_client.segments import Segment

_LOCKED = re.compile(r'(?i)\{Locked(?:\s*=\s*((?:"[^"]*"\s*,?\s*)+))?\}')
_MAX_LENGTH = re.compile(r"(?i)\{MaxLength\s*=\s*(\d{1,5})\}")


def _locked_spans(text: str, words: list[str]) -> Iterator[Span]:
    pattern = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    return (match.span() for match in (re.finditer(pattern, text) if pattern else ()))


class Resx(XmlDocument, Resource):
    name = "resx"
    suffixes = (".resx", ".resw")
    root_name = "root"

    def read_strings(self) -> None:
        self.root = self.entry(self.file.root, "", holds_entries=True)
        is_a_form = any(element.get("name", "").startswith(">>") for element in self.file.root)
        for element in self.file.root:
            name, value, note = element.get("name", ""), element.find("value"), element.findtext("comment") or ""
            entry = self.entry(element, f"{element.tag} {name}", self.root)
            locks = _LOCKED.findall(note)
            is_string = element.get("type", "System.String").partition(",")[0] == "System.String"
            if (
                element.tag != "data"
                or value is None
                or not is_string
                or "mimetype" in element.attrib
                or is_designers(name, value.text or "", is_a_form)
                or "" in locks
            ):
                if "" in locks and value is not None:
                    self.untranslated[name] = value.text or ""
                    entry.is_frozen = bool(self.untranslated[name].strip())
                entry.is_local = element.tag in ("data", "metadata")
                continue
            text = value.text or ""
            locked = list(_locked_spans(text, re.findall('"([^"]*)"', " ".join(locks))))
            limit = int(found[1]) if (found := _MAX_LENGTH.search(note)) else 0
            unit = Unit(Segment(text, protected=locked), self.line_of(value), name, note=note, max_length=limit)
            self.add(unit, self.content_span(value), self.escaped, entry)
