"""A sentence's structure: its nouns, verbs, personal pronouns, commas and full stops, with repeats merged."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from phrasewright.errors import InputError, ModelError
from phrasewright.files.memories.corpora import text_lines
from phrasewright.language.codes import base_language

TAGS = ("N", "V", "PRP", ",", ".")
Structure = tuple[str, ...]

_MARKS = dict.fromkeys(",，、،", ",") | dict.fromkeys(".!?。！？؟।", ".")
# Universal, Penn and STTS tags, and our own.
_SPELLINGS = {
    "N": re.compile(r"N|NOUN|PROPN|NNP?S?|NNE|NE"),
    "V": re.compile(r"V|VERB|AUX|MD|VB[DGNPZ]?|V[VAM](?:FIN|IMP|INF|IZU|PP)"),
    "PRP": re.compile(r"PRP|PRON|PPER|PRF"),
    ",": re.compile(r"\$?,"),
    ".": re.compile(r"\$?\."),
}
_UNUSED_PARTS = ["parser", "ner", "lemmatizer", "senter"]


def merged(tags: Iterable[str | None]) -> Structure:
    return tuple(tag for tag, _ in groupby(filter(None, tags)))


def _simplified(tag: str, word: str) -> str | None:
    if tag == "PUNCT":
        return _MARKS.get(word[-1:])
    return next((name for name, spelling in _SPELLINGS.items() if spelling.fullmatch(tag)), None)


class Tagger:
    """`name` is a spaCy pipeline or its folder. By default, the language's small one."""

    def __init__(self, language: str, name: str | None = None) -> None:
        language = base_language(language)
        name = name or f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_sm"
        try:
            import spacy

            self._pipeline = spacy.load(name, exclude=_UNUSED_PARTS)
        except (ImportError, OSError) as error:
            raise ModelError(
                f"planning needs spaCy and its pipeline {name}: run `python -m spacy download {name}`, "
                "name another with --tagger, or give a file with --tags"
            ) from error
        if self._pipeline.lang not in (language, "xx"):
            raise ModelError(f"the tagger {name} is for {self._pipeline.lang}, and the target is {language}")

    def structures(self, texts: Iterable[str]) -> Iterator[Structure]:
        for tokens in self._pipeline.pipe(text[: self._pipeline.max_length] for text in texts):
            yield merged(_simplified(token.pos_, token.text) for token in tokens if not _is_other_pronoun(token))


def _is_other_pronoun(token: Any) -> bool:
    """A pipeline that gives no features has all its pronouns taken as personal."""
    is_personal = "Prs" in (token.morph.get("PronType") or ["Prs"] * (not token.morph)) and not token.morph.get("Poss")
    return token.pos_ == "PRON" and (not is_personal or token.tag_ in ("EX", "WP", "WDT", "DT"))


def read_structures(paths: Sequence[Path], pairs: int) -> Iterator[Structure]:
    """The files hold one line for each pair: `PRON VERB NOUN .`, or `He/PRON found/VERB`."""
    names, lines = ", ".join(map(str, paths)), sum(1 for path in paths for _ in text_lines(path))
    if lines < pairs or (lines > pairs and not _rest_is_blank(paths, pairs)):
        raise InputError(f"the corpus has {pairs} pairs, but {names} has {lines} lines")
    numbered = ((path, number, line) for path in paths for number, line in enumerate(text_lines(path), 1))
    has_words = False
    for _, (path, number, line) in zip(range(pairs), numbered, strict=False):
        fields = [re.fullmatch(r"(?:(.+)[/_|])?(.+)", field) for field in line.split()]
        tagged = [(field[2].upper(), field[1] or "") for field in fields if field]
        if ("PUNCT", "") in tagged:
            raise InputError(f"{path}: line {number}: PUNCT does not say which mark it is; write , or . or ,/PUNCT")
        structure = merged(_simplified(*each) for each in tagged)
        has_words = has_words or "N" in structure or "V" in structure
        yield structure
    if not has_words:
        raise InputError(f"{names}: no tag of a noun or a verb; write universal, Penn or STTS tags between spaces")


def _rest_is_blank(paths: Sequence[Path], pairs: int) -> bool:
    lines = (line for path in paths for line in text_lines(path))
    return not any(line.strip() for number, line in enumerate(lines) if number >= pairs)
