"""INI locale files, as Gitea, Forgejo and Gogs read them. A comment needs a line of its own."""

import re
from functools import partial
from pathlib import Path

from phrasewright.files.formats.document import Entry, Unit
from phrasewright.files.formats.keyed_tree import looks_like_a_locale_file
from phrasewright.files.formats.resource import Resource
from phrasewright.files.frameworks.framework import Leaf
from phrasewright_client.segments import Segment

_LINE = re.compile(
    r"""\s*+(?P<line>[;\#](?P<comment>[^\r\n]*+)
    | \[(?P<section>[^\]\r\n]*+)\][^\r\n]*+
    | (?P<key>"[^"\r\n]++"|[^=:\r\n]++) [ \t]*+ [=:] [ \t]*+
      (?P<value>\"{3}(?s:.*?)\"{3}(?!") | `[^`]*+`(?=[ \t]*+(?:[\r\n]|\Z)) | (?:[ \t]*+\S++)*+)
    | (?P<other>[^\r\n]++))""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""(?s)(\"{3})(.*)\"{3}|(`)(.*)`|(")([^"]*)"|(')([^']*)'""")


class Ini(Resource):
    name = "ini"
    suffixes = (".ini",)
    has_verbatim_lines = True

    @classmethod
    def is_for_translation(cls, path: Path) -> bool:
        return looks_like_a_locale_file(path)

    def spelling_habit(self, style: bytes) -> bool:
        """Say whether it has no spaces around its equals signs."""
        return style.count(b"=") > 4 * style.count(b" = ")

    def read_strings(self) -> None:
        self._has_tight_translation = self.spelling_habit(self.purpose.style)
        top: list[Entry] = []
        entries = top
        self.root = section = Entry("", self.first, len(self.text), children=top, inner_start=self.first)
        path: tuple[str, ...] = ()
        comments: list[str] = []
        for line in _LINE.finditer(self.text, self.first):
            if line["other"]:
                raise self.broken(line.start("line"), "broken INI: expected key = value, [section] or a comment")
            if line["comment"] is not None:
                comments.append(line["comment"].strip())
                continue
            if line["section"] is not None:
                path = (line["section"].strip(),)
                entries = []
                section = Entry(f"[{path[0]}]", *line.span("line"), children=entries, inner_start=line.end())
                top.append(section)
            else:
                entries.append(self._entry(line, path, " ".join(comments)))
                section.end = max(section.end, line.end())
            comments = []

    def _entry(self, line: re.Match[str], section: tuple[str, ...], note: str) -> Entry:
        if self._has_tight_translation:
            self.fixed_edits.append((line.start("key") + len(line["key"].rstrip()), line.start("value"), "="))
        entry = Entry(line["key"].strip().strip('"'), *line.span("line"))
        quoted = _QUOTED.fullmatch(line["value"])
        quote, text = [part for part in quoted.groups() if part is not None] if quoted else ("", line["value"])
        text = text.replace("\r\n", "\n")
        path = (*section, entry.name)
        unit = Unit(Segment(text), self.line_at(entry.start), ".".join(path), note=note)
        leaf = Leaf(path, text, {}, self.purpose.path, self.name)
        self.add_string(unit, leaf, line.span("value"), partial(self._written, quote), entry)
        return entry

    def _written(self, quote: str, text: str) -> str:
        """Without quotes, a value loses its outer spaces and quotes, and a backslash continues its line."""
        is_bare = text == text.strip() and "\n" not in text
        is_bare = (
            is_bare and not text.endswith("\\") and not text.startswith(("`", '"""')) and not _QUOTED.fullmatch(text)
        )
        if not quote and is_bare:
            return text
        if not quote or quote in text or ("\n" in text and quote in "\"'"):
            quote = '"""' if "`" in text else "`"
        return quote + text.replace("\n", self.newline) + quote
