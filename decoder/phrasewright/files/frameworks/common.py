"""Values that many frameworks and projects have, known by their key and their shape."""

import re

from phrasewright.files.frameworks.framework import Framework, Leaf
from phrasewright.language.codes import base_language, with_region
from phrasewright.language.table import is_right_to_left

_NO_TEXT_KEY = re.compile(
    r"(?:^|[\W_])(?i:icon|class|class_?name|id|href|url|src|slug|accept|mime|variant)$|[a-z](?:Icon|Class|ClassName)$"
)
_IDENTIFIER = re.compile(r"[a-z0-9#./][\w#./:*+,-]*")
_LANGUAGE_KEY = re.compile(
    r"(?i)[\W_]*(?:html|iso|moment|og)?[\W_]?(?:culture|locale|lang|language|code)[\W_]?(?:code|id|tag)?[\W_]*"
)
_CODE = re.compile(r"([a-z]{2,3})(?:([-_])[A-Za-z]{2})?")
_DATE_FIELD = r"(?:[yY]{1,4}|M{1,4}|[dD]{1,4}|Do|E{1,4}|[Hhkms]{1,2}|L{1,4}|LTS?|[aAzZ]|%[-_^]?[A-Za-z])"
_DATE_PATTERN = re.compile(rf"(?:{_DATE_FIELD}(?:[-/.:,() ]{{1,3}}|\Z))+")
_FORMAT_KEY = re.compile(r"(?i)format|pattern")


class Common(Framework):
    def value_of(self, leaf: Leaf, source: str, to: str) -> str | None:
        name, text = leaf.path[-1], leaf.text
        if " " in text and not _DATE_PATTERN.fullmatch(text):
            return None  # as most are
        code = _CODE.fullmatch(text)
        if code and code[1] == base_language(source) and _LANGUAGE_KEY.fullmatch(name):
            return _spelled_like(code[2], to)
        if text == "ltr":
            return "rtl" if is_right_to_left(to) else text
        if _IDENTIFIER.fullmatch(text) and _NO_TEXT_KEY.search(name):
            return text
        is_a_pattern = len(text) < 40 and _DATE_PATTERN.fullmatch(text)
        if is_a_pattern and _FORMAT_KEY.search("/".join([leaf.file.stem, *leaf.path])):
            return text
        return None


def _spelled_like(separator: str | None, to: str) -> str:
    """With a region, if the source's code has one."""
    if separator and to == base_language(to):
        to = with_region(to)
    return re.sub("[-_]", separator or "-", to)
