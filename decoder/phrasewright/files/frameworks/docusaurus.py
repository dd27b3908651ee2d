"""Docusaurus. Each of its plugins has a folder under `i18n/<language>`."""

import re
from collections.abc import Iterator
from itertools import product

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import QUOTED_NAME, LanguageList, ProjectFiles, items_in

_CONFIGURATION = re.compile(r"(.*/|)docusaurus\.config\.[cm]?[jt]s")
_FOLDERS = {
    "docs": "docusaurus-plugin-content-docs/current",
    "blog": "docusaurus-plugin-content-blog",
    "src/pages": "docusaurus-plugin-content-pages",
}


class Docusaurus(Framework):
    def sites(self, project: ProjectFiles) -> Iterator[Layout]:
        for site in (found[1] for found in project.matching(_CONFIGURATION.pattern)):
            for (folder, translated), suffix in product(_FOLDERS.items(), (".md", ".mdx")):
                yield Layout(f"{site}{folder}/**/*{suffix}", f"{site}i18n/{{lang}}/{translated}/{{path}}")

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for found in project.matching(_CONFIGURATION.pattern):
            serves = project.translated(rf"^{re.escape(found[1])}i18n/")
            text = project.read(found[0]) if serves else ""
            if place := re.search(r"\blocales\s*:\s*\[(?P<items>[^\]]*)\]", text):
                yield LanguageList(found[0], text, items_in(text, place, QUOTED_NAME), serves, field="own")
