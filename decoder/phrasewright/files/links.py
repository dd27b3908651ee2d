"""Keeps a document's relative links working from its translation's folder."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, unquote

_CODE = (
    r"^[ \t]*(?P<fence>`{3,}|~{3,})(?s:.*?)^[ \t]*(?P=fence)"
    r"|(?P<ticks>`+)[^`\n]+(?P=ticks)"
    r"|<(?:pre|code)\b(?s:.{0,20000}?)</(?:pre|code)>"
)
_BEFORE_A_LINK = (
    r"""\]\(\s*<?|^[ ]{0,3}\[[^\]\n]+\]:[ \t]*<?|\b(?:src|href|poster)=["']|\b(?:from |require\()["'](?=\.)"""
)
_LINK = re.compile(rf"""(?m){_CODE}|(?P<before>{_BEFORE_A_LINK})(?P<path>(?![/#]|\w+:)[^\s()<>"'#?]+)""")

_FRONT_MATTER = re.compile(r"(?s)\A\ufeff?(---|\+\+\+)\s.*?\n\1")
_FILE_IN_FRONT_MATTER = re.compile(
    r"""(?m)(?P<before>(?:[:=,\[]|^[ ]*-)[ ]*["']?)(?P<path>(?![/#]|\w+:)[^\s"',#?\[\]]+\.\w{2,5})(?=["',\]]|[ \r]*$)"""
)
_SET_OF_SOURCES = re.compile(rf"""(?m){_CODE}|(?P<set>\bsrc[sS]et=["'][^"']*)""")
_IN_A_SET = re.compile(r"""(?P<before>["',]\s*)(?P<path>(?![/#]|\w+:)[^\s"',#?]+)""")


class Relinker:
    """`translations` maps each source of the project to its target. All are relative to `root`."""

    def __init__(self, root: Path, source: str, translations: Mapping[str, str]) -> None:
        self._root = root
        self._source = source
        self._translations = translations
        self._source_folder = posixpath.dirname(source)
        self._target_folder = posixpath.dirname(translations[source])

    def relinked(self, text: str) -> str:
        if self._source_folder == self._target_folder:
            return text
        text = _FRONT_MATTER.sub(lambda found: _FILE_IN_FRONT_MATTER.sub(self._relinked, found[0]), text)
        text = _SET_OF_SOURCES.sub(
            lambda found: _IN_A_SET.sub(self._relinked, found[0]) if found["set"] else found[0], text
        )
        return _LINK.sub(self._relinked, text)

    def _relinked(self, match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        written = unquote(match["path"])
        meant = posixpath.normpath(posixpath.join(self._source_folder, written))
        reached = posixpath.normpath(posixpath.join(self._target_folder, written))
        # A link to the page itself is a language picker's, and means the original.
        wanted = meant if meant == self._source else self._translations.get(meant, meant)
        has_own_copy = wanted == meant != self._source and self._exists(reached)
        if reached == wanted or has_own_copy or not self._exists(meant) or self._holds_translations(reached):
            return match[0]
        path = posixpath.relpath(f"/{wanted}", f"/{self._target_folder}")
        if written.startswith(".") and not path.startswith("."):
            path = f"./{path}"
        if written.endswith("/"):
            path += "/"
        return match["before"] + re.sub(r"""[\s()<>"'#?%]""", lambda sign: quote(sign[0]), path)

    def _exists(self, name: str) -> bool:
        return len(name) < 250 and "\0" not in name and not name.startswith("..") and (self._root / name).exists()

    def _holds_translations(self, folder: str) -> bool:
        return any(target.startswith(f"{folder}/") for target in self._translations.values())
