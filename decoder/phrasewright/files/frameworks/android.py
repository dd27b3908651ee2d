"""Android, and Compose Multiplatform, which has the same resources."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework
from phrasewright.files.frameworks.language_list import QUOTED_NAME, LanguageList, ProjectFiles, items_in

_STORED_NAME = re.compile(r"(?i)(?:values?|vals|keys|ids|codes)$|^values?_")
_CONSTANT = re.compile(r"[A-Z0-9]+(?:_[A-Z0-9]+)+|[a-z0-9]+(?:_[a-z0-9]+)+")
_KEY_NAME = re.compile(r"^(?:pref(?:erence)?_)?key_|^pref\w*_(?:key|default|value)$|_key$")
_STORED_BY_A_PREFERENCE = re.compile(r':(?:entryValues|key)\s*=\s*"@(?:array|string)/(\w+)"')
_GRADLES_FILTER = re.compile(
    r"""(?m)^[ \t]*(?:[\w.]+\.)?(?:localeFilters|resourceConfigurations|resConfigs)\b[\w\s.+=(\[]*?"""
    r"""(?P<items>(?:["'][\w+-]+["']\s*,?\s*|//[^\n]*\s*)+)"""
)


class Android(Framework):
    unnamed_sources = {r"(.*/|)values/([\w-]+\.xml)": r"\1values-{android}/\2"}  # noqa: RUF012

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for found in project.matching(r"(.*/|)src/\w+/res/xml/locales?_?config\w*\.xml|(.*/|)build\.gradle(?:\.kts)?"):
            serves = project.translated(r"/values-[^/]+/[^/]+\.xml$")
            text = project.read(found[0]) if serves else ""
            if place := re.search(r"(?s)<locale-config\b(?P<items>.*)", text):
                items = items_in(text, place, r'<locale\s+android:name="(?P<name>[\w-]+)"\s*/>')
                yield LanguageList(found[0], text, items, serves, "\n    ")
            elif place := _GRADLES_FILTER.search(text):
                yield LanguageList(found[0], text, items_in(text, place, QUOTED_NAME), serves, field="android")

    def is_never_translated(self, file: Path) -> bool:
        if file.name == "resources.properties" and file.parent.name == "res":
            return True  # it tells Gradle the default language
        return file.suffix == ".xml" and re.sub("[-_]", "", file.name.lower()).startswith("donottranslate")

    def files_read_with(self, source: Path) -> list[Path]:
        return _screens(source.absolute().parent.parent) if source.suffix == ".xml" else []


def is_stored_array(name: str, items: Sequence[str], file: Path) -> bool:
    """Say whether the program reads its items, as it does a list preference's values."""
    if name in _stored_by_preferences(file.absolute().parent.parent):
        return True
    if any(" " in item.strip() for item in items):
        return False
    return bool(_STORED_NAME.search(name)) or any(_CONSTANT.fullmatch(item.strip()) for item in items)


def is_stored_string(name: str, text: str, file: Path) -> bool:
    if " " in text.strip():
        return False
    if name in _stored_by_preferences(file.absolute().parent.parent):
        return True
    return bool(_KEY_NAME.search(name)) and bool(re.fullmatch(r"[a-z][\w.]*", text))


@lru_cache(maxsize=256)
def _stored_by_preferences(resources: Path) -> frozenset[str]:
    screens = (path.read_text("utf-8", errors="replace") for path in _screens(resources))
    return frozenset(name for screen in screens for name in _STORED_BY_A_PREFERENCE.findall(screen))


def _screens(resources: Path) -> list[Path]:
    return sorted(path for path in resources.glob("xml*/*.xml") if path.is_file())
