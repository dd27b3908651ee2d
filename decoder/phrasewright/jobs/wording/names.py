"""Names that stay as they are within other strings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from phrasewright.files.formats.document import Document
from phrasewright.language.attested import lemma_of

_OWN_NAME_KEY = re.compile(
    r"(?i)(?:^|[./])(?:(?:app|application|product|brand|site)[-_. ]?name|CFBundle(?:Display)?Name)$"
)
_NAME_WORD = r"[A-Z][\w+]*(?:[-.][A-Za-z\d]+)*"
_NAME = re.compile(rf"{_NAME_WORD}(?: (?:(?:to|of|for|the) )?(?:{_NAME_WORD}|\d+)){{0,3}}")
_WITHIN_A_SENTENCE = re.compile(rf"(?<=[a-z,] ){_NAME_WORD}(?: {_NAME_WORD}){{0,3}}")
_LEAST_KEPT = 3  # translations that show that a name is left alone


def marked_names(document: Document, copied: Iterable[str] = ()) -> set[str]:
    """Return the application's own, and those that the file marks as not to be translated."""
    language = document.purpose.source
    keyed = [*document.untranslated.items(), *((unit.key, unit.segment.text) for unit in document.units)]
    own = {text for key, text in keyed if len(text) < 50 and _OWN_NAME_KEY.search(key) and _NAME.fullmatch(text)}
    marked = {text for text in (*document.untranslated.values(), *copied) if _NAME.fullmatch(text)}
    names = {name for name in own if " " in name or not _is_ordinary(name, language)}
    return names | {name for name in marked if not all(_is_ordinary(word, language) for word in name.split())}


def as_translators_keep_them(marked: set[str], pairs: Sequence[tuple[str, str]], language: str) -> set[str]:
    """With the names that they always leave, and without those that they translate."""
    left: dict[str, list[bool]] = defaultdict(list)
    for source, target in pairs:
        for name in {*_WITHIN_A_SENTENCE.findall(source), *(each for each in marked if each in source)}:
            left[name].append(name in target.replace("-", " ") or name in target)
    always = {name for name, kept in left.items() if len(kept) >= _LEAST_KEPT and all(kept)}
    found = {name for name in always if " " in name or not _is_ordinary(name, language)}
    return found | {name for name in marked if 2 * sum(left[name]) >= len(left[name])}


def _is_ordinary(word: str, language: str) -> bool:
    """An acronym counts too, since languages have their own."""
    return word.isupper() or not word[0].isalpha() or bool(lemma_of(word.lower(), language[:2]))
