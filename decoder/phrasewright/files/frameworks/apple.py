"""Apple's platforms. They choose one language's table as a whole."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles, items_in


class Apple(Framework):
    unnamed_sources = {r"(.*/|)Base\.lproj/(.+)": r"\1{lang}.lproj/\2"}  # noqa: RUF012

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for found in project.matching(r"(.*/|)[^/]+\.xcodeproj/project\.pbxproj"):
            serves = project.translated(rf"^{re.escape(found[1])}.*\.(?:strings|stringsdict|xcstrings)$")
            text = project.read(found[0]) if serves else ""
            if place := re.search(r"knownRegions = \((?P<items>[^)]*)\)", text):
                items = items_in(text, place, r'"?(?P<name>[\w-]+)"?,')
                yield LanguageList(found[0], text, items, serves, "\n\t\t\t\t", "own", _region)

    def layouts(self, names: Sequence[str]) -> Iterator[Layout]:
        return (Layout(name, name) for name in names if name.endswith(".xcstrings"))

    def lacks_fallback(self, file: Path, format_name: str, syntax: str) -> bool:
        return format_name in ("strings", "stringsdict", "xcstrings")


def _region(name: str) -> str:
    return f"{name}," if name.isalnum() else f'"{name}",'
