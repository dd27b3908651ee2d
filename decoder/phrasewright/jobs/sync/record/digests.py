"""How two texts differ: only in spelling, a little, or so that a translation becomes wrong."""

import hashlib
import html
import re
import unicodedata
from dataclasses import replace
from functools import lru_cache

from phrasewright.files.formats.document import Unit
from phrasewright.files.memories.memory import problem_with
from phrasewright.language.table import rules_of

_SPACES = re.compile(r"[ \t\r\n]+")
_TAG = re.compile(r"<(/?[\w:.-]++)((?:\s++[^<>]*?)?)\s*+/?>")
_ATTRIBUTE = re.compile(r"""([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++))""")
_SYNONYMS = {"strong": "b", "em": "i", "/strong": "/b", "/em": "/i"}
_EMPHASIS = re.compile(r"(?<![^\W_])_++|_++(?![^\W_])")
_INSIDE_BRACES = re.compile(r"(?<=\{) | (?=\})")
_FINAL_MARKS = re.compile(r"[.!:;,…。！： ]++(?=(?:</[\w:]++>|[*\"')])*+$)")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "\xa0": " ", "\u202f": " "})
_LINK = re.compile(r"""(?:https?://|mailto:|(?<=\]\()|(?<=href=["']))[^\s<>"')]*[^\s<>"').,;:!?]""")
_NO_WORDS = re.compile(
    r"<[^<>]*+>|&#?\w++;|[%$]?\{++[\s\w.$]*+\}++|%(?:\d++\$|\(\w++\))?[-+#.\d]*+[A-Za-z@]++|%L?\d|`[^`]*+`|\$\w++"
)
_NUMBER = re.compile(r"\d++(?:[.,\xa0\u202f]\d++)*+")


def digest(text: str | bytes) -> str:
    data = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=6).hexdigest()


def file_digest(data: bytes) -> str:
    """Git may change the line ends of a text, but never those within a packed file such as Word's."""
    return digest(data if data.startswith(b"PK\3\4") else data.replace(b"\r\n", b"\n"))


def spelling(text: str, unit: Unit) -> str:
    """The text as it is, whichever formatter has been over its file."""
    if unit.segment.markup == "text" and unit.syntax not in ("markdown", "fluent"):
        return text.replace("\r\n", "\n")
    if unit.syntax == "markdown":
        text = _EMPHASIS.sub(lambda found: "*" * len(found[0]), text).replace("\\", "")
    return _INSIDE_BRACES.sub("", _markup_spelled_alike(text))


def _markup_spelled_alike(text: str) -> str:
    text = _TAG.sub(_plain_tag, text.replace("<![CDATA[", "").replace("]]>", ""))
    return _SPACES.sub(" ", html.unescape(text)).strip(" ")


def _plain_tag(tag: re.Match[str]) -> str:
    attributes = sorted(f" {name}={''.join(values)}" for name, *values in _ATTRIBUTE.findall(tag[2]))
    return f"<{tag[1]}{''.join(attributes)}>"


def target_digest(text: str, unit: Unit) -> str:
    return digest(spelling(text, unit))


def source_digest(unit: Unit) -> str:
    return _digest_of_source(unit.segment.text)


@lru_cache(maxsize=1 << 17)  # every language asks for each, several times
def _digest_of_source(text: str) -> str:
    return digest(text.replace("\r\n", "\n"))


def gist(text: str) -> str:
    """Two sources with the same gist differ only in case, final punctuation, spacing or the spelling of markup."""
    text = _EMPHASIS.sub(lambda found: "*" * len(found[0]), unicodedata.normalize("NFC", text))
    text = _markup_spelled_alike(text).translate(_TYPOGRAPHY).casefold()
    text = re.sub(r"(?<=<)/?(?:strong|em)(?=>)", lambda name: _SYNONYMS[name[0]], text)
    text = text[:-200] + _FINAL_MARKS.sub("", text[-200:])
    return re.sub(r" (?=\W)|(?<=\W) ", "", " ".join(text.split()))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)?", _without_codes(text))


def numbers_of(text: str) -> set[str]:
    """Without their separators, which languages write in different ways."""
    return {re.sub(r"\D", "", number) for number in written_numbers(text)}


def written_numbers(text: str) -> list[str]:
    return _NUMBER.findall(_without_codes(text))


def links_of(text: str) -> set[str]:
    return set(_LINK.findall(text))


def _without_codes(text: str) -> str:
    return _NO_WORDS.sub(" ", _LINK.sub(" ", text))


def why_unfit(old_source: str | None, unit: Unit, translation: str, language: str) -> str:
    """What has changed in a source so that its translation would break or mislead. `language` is the source's."""
    # In a page, a tag too many or too few does no harm.
    tags = unit.segment.markup != "html" and unit.syntax != "markdown"
    if old_source is None:
        return "its variables changed" if problem_with(unit, translation, tags=False) else ""
    new_source = unit.segment.text
    as_written = replace(unit, plural_form=None)
    if problem_with(as_written, old_source, tags) and problem_with(unit, translation, tags):
        return "its variables changed"
    if any(link in links_of(translation) for link in links_of(old_source) - links_of(new_source)):
        return "its links changed"
    numbers = numbers_of(new_source)
    if numbers != numbers_of(old_source) and numbers != numbers_of(translation):
        return "its numbers changed"
    if _is_negated_anew(old_source, new_source, language) or _is_negated_anew(new_source, old_source, language):
        return "its negation changed"
    return ""


def _is_negated_anew(before: str, after: str, language: str) -> bool:
    """It is not where "unable to" has become "could not"."""
    rules = rules_of(language)
    if not rules.negation or len(re.findall(rules.negation, after)) <= len(re.findall(rules.negation, before)):
        return False
    dropped = " ".join(set(words_of(before.lower())) - set(words_of(after.lower())))
    return not (rules.implied_negation and re.search(rules.implied_negation, dropped))


def follows_negation(source: str, text: str, own: str, to: str) -> bool | None:
    ours, theirs = rules_of(own), rules_of(to)
    if not theirs.negation:
        return None
    return bool(re.search(ours.negation, source)) == bool(re.search(theirs.negation, text))
