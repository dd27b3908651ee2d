"""Which differences between two texts are only a matter of how they are written."""

import html
import re
import unicodedata
from functools import lru_cache

from phrasewright_client.segments import Markup

_SPACES = re.compile(r"[ \t\r\n]+")
_TAG = re.compile(r"<(/?[\w:.-]++)((?:\s++[^<>]*?)?)\s*+/?>")
_ATTRIBUTE = re.compile(r"""([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++))""")
_SYNONYMS = {"strong": "b", "em": "i", "/strong": "/b", "/em": "/i"}
_EMPHASIS = re.compile(r"(?<![^\W_])_++|_++(?![^\W_])")
_INSIDE_BRACES = re.compile(r"(?<=\{) | (?=\})")
_FINAL_MARKS = re.compile(r"[.!:;,…。！： ]++(?=(?:</[\w:]++>|[*\"')])*+$)")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "\xa0": " ", "\u202f": " "})


def unformatted(text: str, markup: Markup, syntax: str) -> str:
    """Return the text as it is, whichever formatter has been over its file. The lock's digests are of this."""
    if markup == "text" and syntax not in ("markdown", "fluent"):
        return text.replace("\r\n", "\n")
    if syntax == "markdown":
        text = _EMPHASIS.sub(lambda found: "*" * len(found[0]), text).replace("\\", "")
    return _INSIDE_BRACES.sub("", _markup_spelled_alike(text))


@lru_cache(maxsize=1 << 15)  # each language asks for the same sources
def gist(text: str) -> str:
    """Two sources with the same gist differ only in case, final marks, spaces, hyphens or the spelling of markup."""
    text = _EMPHASIS.sub(lambda found: "*" * len(found[0]), unicodedata.normalize("NFC", text))
    text = _markup_spelled_alike(text).translate(_TYPOGRAPHY).casefold()
    text = re.sub(r"(?<=<)/?(?:strong|em)(?=>)", lambda name: _SYNONYMS[name[0]], text)
    text = text[:-200] + _FINAL_MARKS.sub("", text[-200:])
    return re.sub(r" (?=\W)|(?<=\W) |(?<=[^\W\d_])[ -](?=[^\W\d_])", "", " ".join(text.split()))


def _markup_spelled_alike(text: str) -> str:
    text = _TAG.sub(_plain_tag, text.replace("<![CDATA[", "").replace("]]>", ""))
    return _SPACES.sub(" ", html.unescape(text)).strip(" ")


def _plain_tag(tag: re.Match[str]) -> str:
    attributes = sorted(f" {name}={''.join(values)}" for name, *values in _ATTRIBUTE.findall(tag[2]))
    return f"<{tag[1]}{''.join(attributes)}>"
