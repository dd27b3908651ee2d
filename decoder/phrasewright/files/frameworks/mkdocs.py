"""MkDocs, with the plugin mkdocs-static-i18n."""

import re
from collections.abc import Iterator
from functools import partial

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles
from phrasewright.files.frameworks.pages import (
    own_name,
    pages_beside_their_sources,
    pages_in_a_folder_for_each_language,
)

_CONFIGURATION = r"(.*/|)mkdocs\.ya?ml"
_LANGUAGE = re.compile(r"(?m)^( *)- locale: *[\"']?(?P<name>[\w-]+)[^\r\n]*(?:\s*\n\1 +\S[^\r\n]*)*")


class MkDocs(Framework):
    def sites(self, project: ProjectFiles) -> Iterator[Layout]:
        for found in project.matching(_CONFIGURATION):
            text = project.read(found[0])
            if re.search(r"docs_structure:\W*folder", text):
                yield from pages_in_a_folder_for_each_language(project, _folder(found[1], text), (".md",))
            else:
                yield from pages_beside_their_sources(project, _folder(found[1], text))

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for name, text, serves in _translated_sites(project):
            if items := list(_LANGUAGE.finditer(text)):
                indentation = items[-1][1]
                yield LanguageList(name, text, items, serves, "\n", "own", partial(_item, indentation))
            elif not re.search(r"(?m)^plugins:", text):
                # A list of plugins replaces the default one, which has the search.
                first = f"{_item(' ' * 8, project.source)}\n          default: true"
                opening = ["", "plugins:", "  - search", "  - i18n:", "      languages:", *first.split("\n")]
                yield LanguageList(name, text, [], serves, "\n", "own", partial(_item, " " * 8), opening)

    def advice_on_adding(self, project: ProjectFiles, language: str) -> Iterator[tuple[str, str]]:
        for name, text, _ in _translated_sites(project):
            if _LANGUAGE.search(text):
                yield name, "the plugin i18n needs: pip install mkdocs-static-i18n"
            else:
                first = f"{{locale: {project.source}, name: {own_name(project.source)}, default: true}}"
                languages = f"[{first}, {{locale: {language}, name: {own_name(language)}}}]"
                yield name, f"add the plugin of mkdocs-static-i18n: - i18n: {{languages: {languages}}}"


def _folder(site: str, configuration: str) -> str:
    found = re.search(r"""(?m)^docs_dir: *["']?(?:\./)?([^\s"'#]+?)/?["']?\s*$""", configuration)
    return f"{site}{found[1] if found else 'docs'}/"


def _translated_sites(project: ProjectFiles) -> Iterator[tuple[str, str, list[str]]]:
    for found in project.matching(_CONFIGURATION):
        text = project.read(found[0])
        if serves := project.translated(rf"^{re.escape(_folder(found[1], text))}.*\.md$"):
            yield found[0], text, serves


def _item(indentation: str, name: str) -> str:
    return f"{indentation}- locale: {name}\n{indentation}  name: {own_name(name)}"
