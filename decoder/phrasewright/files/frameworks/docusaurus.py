"""Docusaurus. Each of its plugins has a folder under `i18n/<language>`."""

import re
from collections.abc import Iterator, Sequence

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import QUOTED_NAME, LanguageList, ProjectFiles, items_in

_CONFIGURATION = re.compile(r"(.*/|)docusaurus\.config\.[cm]?[jt]s")
_FOLDERS = {
    "docs": "docusaurus-plugin-content-docs/current",
    "blog": "docusaurus-plugin-content-blog",
    "src/pages": "docusaurus-plugin-content-pages",
}


class Docusaurus(Framework):
    def layouts(self, names: Sequence[str]) -> Iterator[Layout]:
        for site in (found[1] for name in names if (found := _CONFIGURATION.fullmatch(name))):
            for folder, translated in _FOLDERS.items():
                prefix = f"{site}{folder}/"
                for name in names:
                    if name.startswith(prefix) and name.endswith((".md", ".mdx")):
                        yield Layout(name, f"{site}i18n/{{lang}}/{translated}/{name.removeprefix(prefix)}")

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for found in project.matching(_CONFIGURATION.pattern):
            serves = project.translated(rf"^{re.escape(found[1])}i18n/")
            text = project.read(found[0]) if serves else ""
            if place := re.search(r"\blocales\s*:\s*\[(?P<items>[^\]]*)\]", text):
                yield LanguageList(found[0], text, items_in(text, place, QUOTED_NAME), serves, field="own")
