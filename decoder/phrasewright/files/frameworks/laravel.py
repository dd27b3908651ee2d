"""Laravel. The keys of its JSON catalogues are the English text, so a project often has no English one."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.language.locale_names import SLOT

_CATALOGUE = re.compile(r"((?:.*/|)lang/)[a-z]{2}(?:[-_]\w+)?\.json")


class Laravel(Framework):
    def layouts(self, names: Sequence[str]) -> Iterator[Layout]:
        folders = {found[1] for name in names if (found := _CATALOGUE.fullmatch(name))}
        for folder in sorted(folders):
            if f"{folder}en.json" not in names:
                yield Layout(folder + "{posix}.json", folder + "{posix}.json")

    def wants_underscores(self, pattern: str, names: Collection[str]) -> bool:
        found = re.fullmatch(rf"(.*?/|)(?:resources/)?lang/{SLOT}\.json", pattern)
        return found is not None and any(f"{found[1]}{name}" in names for name in ("artisan", "composer.json"))

    def lacks_fallback(self, file: Path, format_name: str, syntax: str) -> bool:
        """It goes from a locale straight to the application's one fallback locale."""
        return format_name == "php" or syntax == "laravel"
