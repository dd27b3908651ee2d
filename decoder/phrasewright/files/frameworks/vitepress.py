"""VitePress. Its configuration is code, in the hidden folder .vitepress."""

import posixpath
import re
from collections.abc import Iterator

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import ProjectFiles
from phrasewright.files.frameworks.pages import (
    own_name,
    pages_in_a_folder_for_each_language,
)

_NAMES = [f".vitepress/config{index}.{suffix}" for index in ("", "/index") for suffix in ("ts", "mts", "js", "mjs")]


class VitePress(Framework):
    def sites(self, project: ProjectFiles) -> Iterator[Layout]:
        for _, folder in _sites(project):
            yield from pages_in_a_folder_for_each_language(project, folder, (".md",))

    def advice_on_adding(self, project: ProjectFiles, language: str) -> Iterator[tuple[str, str]]:
        for name, folder in _sites(project):
            is_listed = re.search(rf"""\b{re.escape(language)}["']?\s*:\s*\{{""", project.read(name))
            if project.translated(f"^{re.escape(folder + language)}/") and not is_listed:
                yield (
                    name,
                    f"add this to locales: '{language}': {{ label: '{own_name(language)}', lang: '{language}' }}",
                )


def _sites(project: ProjectFiles) -> Iterator[tuple[str, str]]:
    """Yield each configuration, and the folder of its pages."""
    indexes = [found[1] for found in project.matching(r"(.*/|)index\.md") if found[1].count("/") < 4]
    for site in sorted({re.sub(r"[^/]+/$" * up, "", folder) for folder in indexes for up in (0, 1)}):
        for name in (site + each for each in _NAMES):
            if text := project.read(name):
                found = re.search(r"""\bsrcDir\s*:\s*["']([\w./-]+)""", text)
                yield name, f"{posixpath.normpath(site + found[1])}/".removeprefix("./") if found else site
