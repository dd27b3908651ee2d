"""The entries of a PO file, with the place of each field. Libraries for PO rewrap a file when they write it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from phrasewright.errors import InputError
from phrasewright.files.encoding import content_start
from phrasewright.text.edits import Span

# As to msgfmt, line ends mean nothing outside comments.
_TOKEN = re.compile(
    r"\s*+(?:(?P<comment>#[^\r\n]*+)(?:\r\n?|\n)?|(?P<keyword>domain|msgctxt|msgid_plural|msgid|msgstr(?:\s*+\[\s*+\d{1,2}\s*+\])?)"
    r'|"(?P<string>(?:[^"\\\r\n]|\\\r?\n|\\.)*+)"|\Z)'
)
_OBSOLETE = re.compile(r'(?m)(?:^#~(?! *msgstr).*\n){1,1000}+(?:^#~ *(?:msgstr|").*\n?)++')
_ESCAPES = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True))
_ESCAPING = str.maketrans({character: f"\\{letter}" for letter, character in _ESCAPES.items()})


@dataclass(slots=True)
class PoEntry:
    start: int = 0  # of its first keyword
    own_start: int | None = None  # of its first line that is no translator's comment
    fields: dict[str, str] = field(default_factory=dict)
    targets: Span = (0, 0)  # its msgstr lines, without the last line end
    plural_source: Span | None = None  # the strings of its msgid_plural
    has_translators_comment: bool = False
    flag_lines: list[tuple[Span, list[str]]] = field(default_factory=list)
    previous_lines: list[Span] = field(default_factory=list)  # "#|", with their line ends
    notes: list[str] = field(default_factory=list)
    places: str = ""

    @property
    def flags(self) -> list[str]:
        return [flag for _, flags in self.flag_lines for flag in flags]


class PoReader:
    def __init__(self, text: str, encoding: str) -> None:
        self._text, self._encoding = text, encoding
        self._position = content_start(text)
        self._entry, self._keyword = PoEntry(), ""
        self._strings: list[str] = []

    def entries(self) -> list[PoEntry]:
        entries = []
        while self._position < len(self._text):
            if not (token := _TOKEN.match(self._text, self._position)):
                raise self._broken("expected a comment, or a keyword such as msgid and a string in quotes")
            if token["string"] is not None:
                self._add_string(token)
            elif token.lastgroup:
                self._end_field()
                if self._keyword.startswith("msgstr") and not (token["keyword"] or "").startswith("msgstr"):
                    entries.append(self._entry)
                    self._entry, self._keyword = PoEntry(), ""
                (self._add_keyword if token["keyword"] else self._add_comment)(token)
            self._position = token.end()
        self._end_field()
        if self._keyword not in ("", "domain") and not self._keyword.startswith("msgstr"):
            raise self._broken("the last entry has no msgstr")
        return [*entries, self._entry] if self._entry.fields else entries

    def _add_comment(self, token: re.Match[str]) -> None:
        entry, comment = self._entry, token["comment"]
        if comment[1:2] in (",", "|", ".", ":") and entry.own_start is None:
            entry.own_start = token.start("comment")
        if comment.startswith("#~") and not self._keyword:
            self._entry = PoEntry()  # the comments so far were an obsolete entry's
        elif comment.startswith("#,"):
            entry.flag_lines.append((token.span("comment"), comment[2:].replace(",", " ").split()))
        elif comment.startswith("#|"):
            entry.previous_lines.append((token.start("comment"), token.end()))
        elif comment.startswith("#."):
            entry.notes.append(comment[2:].strip())
        elif comment.startswith("#:"):
            entry.places = comment
        else:
            entry.has_translators_comment = True

    def _add_keyword(self, token: re.Match[str]) -> None:
        entry, keyword = self._entry, "".join(token["keyword"].split())
        if keyword in entry.fields or (keyword not in ("domain", "msgctxt", "msgid") and "msgid" not in entry.fields):
            raise self._broken(f"{keyword} is out of place; is a msgid or msgstr missing?")
        if not entry.fields:
            entry.start = token.start("keyword")
        if keyword.startswith("msgstr") and not entry.targets[0]:
            entry.targets = token.span("keyword")
        self._keyword = keyword

    def _add_string(self, token: re.Match[str]) -> None:
        if not self._keyword:
            raise self._broken("a string is out of place; is a msgid or msgstr missing?")
        self._strings.append(
            re.sub(r"((?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)|\\(\r?\n|.)", self._unescaped, token["string"])
        )
        if self._keyword.startswith("msgstr"):
            self._entry.targets = self._entry.targets[0], token.end()
        elif self._keyword == "msgid_plural":
            start, _ = self._entry.plural_source or (token.start("string") - 1, 0)
            self._entry.plural_source = start, token.end()

    def _end_field(self) -> None:
        fields, strings, self._strings = self._entry.fields, self._strings, []
        if self._keyword not in ("", "domain"):
            if not strings and self._keyword not in fields:
                raise self._broken(f"{self._keyword} has no string in quotes")
            fields[self._keyword] = fields.get(self._keyword, "") + "".join(strings)

    def _unescaped(self, match: re.Match[str]) -> str:
        if match[1]:  # bytes, by their numbers
            codes = [int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in match[1].split("\\")[1:]]
            return bytes(code & 0xFF for code in codes).decode(self._encoding, "replace")
        if match[2] not in _ESCAPES and not match[2].endswith("\n"):
            raise self._broken(f"unknown escape {match[0]}; write a backslash as \\\\")
        return _ESCAPES.get(match[2], "")

    def _broken(self, cause: str) -> InputError:
        rest = self._text[self._position :]
        place = self._position + len(rest) - len(rest.lstrip()) if rest.strip() else len(self._text.rstrip())
        return InputError(f"line {self._text.count(chr(10), 0, place) + 1}: {cause}")


def obsolete_entries(text: str, encoding: str) -> Iterator[tuple[Span, str, PoEntry]]:
    """Yield each entry that stands behind `#~`, with its text without those marks."""
    for block in _OBSOLETE.finditer(text):
        live = re.sub(r"(?m)^#~ ?", "", re.sub(r"(?m)^#~\|", "#|", block[0]))
        try:
            entries = PoReader(live, encoding).entries()
        except InputError:
            continue  # then it is only a comment
        for entry in entries:
            yield block.span(), live, entry


def field_lines(keyword: str, text: str) -> list[str]:
    """As gettext does, a text of several lines begins on the line after its keyword."""
    lines = [f'"{line.translate(_ESCAPING)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)] or ['""']
    return [f"{keyword} {lines[0]}"] if len(lines) == 1 else [f'{keyword} ""', *lines]
