"""The seam for a framework. Each is a subclass in a file of its own, listed in registry.py."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles


class Leaf(NamedTuple):
    """A string of a file with nested keys."""

    path: tuple[str, ...]
    text: str
    siblings: Mapping[str, str]  # the strings in its map or list, itself among them
    file: Path
    format: str


class Layout(NamedTuple):
    source: str
    target: str
    exclude: tuple[str, ...] = ()


class Framework:
    # Where a source that does not name its language has its translations: a pattern, and what replaces it.
    unnamed_sources: ClassVar[Mapping[str, str]] = {}
    drops_raw_html: ClassVar[bool] = False  # from the Markdown of its sites

    def layouts(self, names: Sequence[str]) -> Iterator[Layout]:
        """Return those that the names of locale files alone do not show. `names` are all of the project's files."""
        return iter(())

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        """Yield the lists that a language must be in, for the application to offer it."""
        return iter(())

    def sites(self, project: ProjectFiles) -> Iterator[Layout]:
        """Yield the pattern of each site's pages, and of the place where its generator looks for their translations."""
        return iter(())

    def advice_on_adding(self, project: ProjectFiles, language: str) -> Iterator[tuple[str, str]]:
        """Yield a file that we cannot edit, and what to add there so that the language is offered."""
        return iter(())

    def companions(self, file: Path, own_name: str) -> dict[Path, bytes]:
        """Return the files without which a new translation would not be loaded."""
        return {}

    def wants_underscores(self, pattern: str, names: Collection[str]) -> bool:
        """Say whether this layout spells a region as pt_BR. `names` are all of the project's files."""
        return False

    def value_of(self, leaf: Leaf, source: str, to: str) -> str | None:
        """Return what the target has for a value of the program. None for text."""
        return None

    def is_site(self, folder: Path) -> bool:
        """Say whether the folder is the root of a site that this generator builds."""
        return False

    def address_in(self, language: str, name: str, address: str, site: Path) -> str | None:
        """Return a translated page's value for a key of the front matter, if two pages may not share the value."""
        return None

    def is_never_translated(self, file: Path) -> bool:
        return False

    def files_read_with(self, source: Path) -> list[Path]:
        """Return the other files that decide which of a source's strings are text."""
        return []

    def lacks_fallback(self, file: Path, format_name: str, syntax: str) -> bool:
        """Say whether this is its file, and a string that de-AT lacks is not taken from de."""
        return False
