"""Jekyll, with the plugin jekyll-polyglot or with a folder for each language."""

import re
from collections.abc import Iterator
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles, items_in

# Jekyll copies a file with no front matter, and builds nothing from these folders.
_NO_PAGES = ("_site", "_includes", "_layouts", "_drafts", "vendor")


class Jekyll(Framework):
    def sites(self, project: ProjectFiles) -> Iterator[Layout]:
        for found in project.matching(r"(.*/|)_config\.ya?ml"):
            site = found[1]
            pages = (each[0] for each in project.matching(rf"{re.escape(site)}(?!(?:{'|'.join(_NO_PAGES)})/).*\.md"))
            has_front_matter = {name: project.read(name).startswith("---") for name in pages}
            others = [name for name, has_it in has_front_matter.items() if not has_it]
            if len(others) < len(has_front_matter) / 2:
                folders = [
                    site + name for name in _NO_PAGES if list(project.matching(rf"{re.escape(site)}{name}/.*\.md"))
                ]
                yield Layout(f"{site}**/*.md", f"{site}{{lang}}/{{path}}", (*folders, *others))

    def is_site(self, folder: Path) -> bool:
        return any(folder.glob("_config.y*ml"))

    def address_in(self, language: str, name: str, address: str, site: Path) -> str | None:
        if name not in ("permalink", "redirect_from"):
            return None
        # Polyglot pairs a page with its translations by their common permalink.
        configurations = (path for path in site.glob("_config.y*ml") if not path.is_symlink())
        has_polyglot = any(b"polyglot" in path.read_bytes() for path in configurations)
        return None if has_polyglot else f"/{language}/{address.removeprefix('/')}"

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for found in project.matching(r"(.*/|)_config\.ya?ml"):
            serves = project.translated(rf"^{re.escape(found[1])}.*\.md$")
            text = project.read(found[0]) if serves else ""
            if place := re.search(r"(?m)^languages: *\[(?P<items>[^\]]*)\]", text):
                yield LanguageList(
                    found[0], text, items_in(text, place, r"""["']?(?P<name>[\w-]+)["']?"""), serves, field="own"
                )
