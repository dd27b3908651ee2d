"""Docusaurus. Each of its plugins has a folder under `i18n/<language>`."""

import re
from collections.abc import Iterator, Sequence

from phrasewright.files.frameworks.framework import Framework, Layout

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
