"""A place in a project's own files that lists the languages which its application offers."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from phrasewright.language.codes import base_language
from phrasewright.language.locale_names import code_of, spellings_of, usual_variant

QUOTED_NAME = r"""["'](?P<name>[\w+@-]+)["']"""


class ProjectFiles(NamedTuple):
    names: Sequence[str]
    translations: Sequence[str]  # the paths of its translated files
    read: Callable[[str], str]  # it gives nothing for a file that is not there
    source: str = "en"

    def matching(self, pattern: str) -> Iterator[re.Match[str]]:
        return (found for name in self.names if (found := re.fullmatch(pattern, name)))

    def translated(self, pattern: str) -> list[str]:
        return [name for name in self.translations if re.search(pattern, name)]


@dataclass(frozen=True)
class LanguageList:
    file: str
    text: str  # of the whole file
    items: Sequence[re.Match[str]]  # each has the language as its group `name`
    serves: Sequence[str]  # the translated files that the application loads by this list
    separator: str = ", "  # between two items, for a list that has only one
    field: str = "lang"  # how it spells a language
    written: Callable[[str], str] | None = None  # a new item for a name; by default, its neighbour's is copied
    opening: Sequence[str] | None = None  # the lines that begin it at the end of its file, if it has no items yet

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.items[0].start() if self.items else 0) + 1

    def has(self, language: str) -> bool:
        listed = {(code_of(item["name"]) or item["name"]).lower() for item in self.items}
        own = (code_of(language) or language).lower()
        # Android's list may have de-DE for the files of de, and the reverse.
        is_close = usual_variant(language).lower() in listed or base_language(language) in listed
        return own in listed or (is_close and all(name.endswith(".xml") for name in self.serves))

    def with_language(self, language: str, own_name: str) -> str:
        """Return the file with one more item. A sorted list stays sorted. `own_name` is the one in the file's path."""
        name = own_name if self.field == "own" else spellings_of(language, self.field)[0]
        if not self.items:
            return "".join(
                line + ("\r\n" if "\r\n" in self.text else "\n")
                for line in (
                    *self.text.splitlines(),
                    *(self.opening or ()),
                    self.written(name) if self.written else name,
                )
            )
        names = [item["name"].lower() for item in self.items]
        # The source's language may stand first, and Xcode's Base second.
        start = next((start for start in range(3) if names[start:] == sorted(names[start:])), len(names))
        later = next((item for item in self.items[start:] if item["name"].lower() > name.lower()), None)
        neighbour = later or self.items[-1]
        new = (
            self.text[neighbour.start() : neighbour.start("name")]
            + name
            + self.text[neighbour.end("name") : neighbour.end()]
        )
        new = self.written(name) if self.written else new
        place = later.start() if later else neighbour.end()
        return self.text[:place] + (new + self._gap() if later else self._gap() + new) + self.text[place:]

    def _gap(self) -> str:
        gaps = (
            self.text[first.end() : second.start()] for first, second in zip(self.items, self.items[1:], strict=False)
        )
        gap = next((gap for gap in gaps if gap.strip() in ("", ",")), None)
        newline = "\r\n" if "\r\n" in self.text else "\n"
        return self.separator.replace("\n", newline) if gap is None else gap


def items_in(text: str, place: re.Match[str], pattern: str) -> list[re.Match[str]]:
    """Return the items within a match's group `items`, without those in comments."""
    found = re.compile(rf"(?P<comment>//[^\n]*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->|\#[^\n]*)|{pattern}").finditer(
        text, *place.span("items")
    )
    return [each for each in found if not each["comment"]]
