"""Hugo. Its configuration has a table for each language, in TOML or in YAML."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles
from phrasewright.files.frameworks.pages import own_name, pages_beside_their_sources
from phrasewright.language.table import is_right_to_left

_CONFIGURATION = r"(.*?/|)(?:config/_default/)?(hugo|config|languages)\.(toml|ya?ml)"
_NAME = r"(?P<name>[a-z]{2,3}(?:-\w+)*)"


class Hugo(Framework):
    drops_raw_html = True

    def sites(self, project: ProjectFiles) -> Iterator[Layout]:
        for found in project.matching(_CONFIGURATION):
            if found[2] == "hugo" or re.search(r"(?im)^baseurl\s*[:=]", project.read(found[0])):
                content = f"{found[1]}content"
                if any(name.startswith(f"{content}/{project.source}/") for name in project.names):
                    yield Layout(f"{content}/{project.source}/**/*.md", f"{content}/{{lang}}/{{path}}")
                else:
                    yield from pages_beside_their_sources(project, f"{content}/")

    def is_site(self, folder: Path) -> bool:
        names = ("hugo.*", "config.toml", "config.y*ml", "config/_default")
        return (folder / "content").is_dir() and any(any(folder.glob(name)) for name in names)

    def address_in(self, language: str, name: str, address: str, site: Path) -> str | None:
        # Without the first slash, Hugo adds the language itself.
        return f"/{language.lower()}{address}" if name == "url" and address.startswith("/") else None

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for found in project.matching(_CONFIGURATION):
            site = re.escape(found[1].removesuffix("config/_default/"))
            serves = project.translated(rf"^{site}(?:content|i18n)/")
            text = project.read(found[0]) if serves else ""
            has_a_file_of_its_own = found[2] == "languages"
            find = _tables if found[3] == "toml" else _maps
            items = find(text, has_a_file_of_its_own)
            is_all_there_is = found[2] != "languages" and not list(project.matching(rf"{site}config/.*languages\.\w+"))
            if (
                not items
                and is_all_there_is
                and re.search(r"(?im)^(?:baseurl|title)\b", text)
                and not re.search(r"(?m)^\[?languages\b", text)
            ):
                opening = _first_list(project.source, found[3] == "toml")
                first = find("\n".join(opening), False)
                yield LanguageList(
                    found[0], text, [], serves, "\n", "own", partial(_new_item, first, found[3] == "toml"), opening
                )
            elif items:
                yield LanguageList(
                    found[0], text, items, serves, "\n", "own", partial(_new_item, items, found[3] == "toml")
                )


def _first_list(source: str, is_toml: bool) -> list[str]:
    return (
        ["", f"[languages.{source}]", "weight = 1"] if is_toml else ["", "languages:", f"  {source}:", "    weight: 1"]
    )


def _tables(text: str, is_at_the_top: bool) -> list[re.Match[str]]:
    """An item is a language's table, with the tables within it."""
    prefix = "" if is_at_the_top else r"languages\."
    lines = rf"(?:\s*\n[ \t]*(?:\[+{prefix}(?P=name)\.|[^\[\s])[^\r\n]*)*"
    return list(re.finditer(rf"(?m)^[ \t]*\[{prefix}{_NAME}\]{lines}", text))


def _maps(text: str, is_at_the_top: bool) -> list[re.Match[str]]:
    block = re.search(r"(?s)\A.*" if is_at_the_top else r"(?m)^languages:[^\n]*(?:\n(?:[ #\r][^\n]*)?)*", text)
    indentation = block and re.search(r"(?m)^( *)[a-z]{2,3}(?:-\w+)*:", block[0])
    if not block or not indentation:
        return []
    item = re.compile(rf"(?m)^{indentation[1]}{_NAME}:[^\r\n]*(?:\s*\n{indentation[1]} +\S[^\r\n]*)*")
    return list(item.finditer(text, *block.span()))


def _new_item(items: list[re.Match[str]], is_toml: bool, name: str) -> str:
    """It has the keys that say which language it is, in the spelling that the others use."""
    last = items[-1]
    head, *lines = last[0].splitlines()
    known = "\n".join(item[0] for item in items)
    # Hugo warns of the older key, so only a site that has it already gets it.
    settings = {"languageName" if re.search(r"(?m)^\s*languageName\b", known) else "label": f'"{own_name(name)}"'}
    settings["weight"] = str(max(map(int, re.findall(r"(?m)^\s*weight\s*[:=]\s*(\d+)", known)), default=0) + 1)
    if is_right_to_left(name):
        settings["direction" if "label" in settings else "languageDirection"] = '"rtl"'
    if folder := re.search(rf"""contentDir\s*[:=]\s*["']?([\w./-]*){last["name"]}\b""", last[0]):
        settings["contentDir"] = f'"{folder[1]}{name}"'
    indentation = re.sub(r"\S.*", "", lines[0]) if lines else re.sub(r"\S.*", "  " * (not is_toml), head)
    start = last.start("name") - last.start()
    head = head[:start] + name + ("]" if is_toml else ":")
    newline = "\r\n" if "\r\n" in last.string else "\n"
    return newline.join(
        [head, *(f"{indentation}{key}{' =' if is_toml else ':'} {value}" for key, value in settings.items())]
    )
