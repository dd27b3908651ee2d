"""Everything about text that is fixed once a model and a language pair are chosen."""

from dataclasses import dataclass

from phrasewright.bundle import Bundle, LanguagePair
from phrasewright.search.vocabulary import Vocabulary
from phrasewright.text.lexicon import Lexicon
from phrasewright.text.subwords import Subwords


@dataclass(frozen=True)
class Direction:
    target_language: str
    prefix: list[int]
    source: Subwords
    target: Subwords
    vocabulary: Vocabulary
    lexicon_letters: str = ""

    def fold(self, text: str) -> str:
        """Target text as the model knows it: it has seen the lexicon's letters as the unknown token."""
        return self.target.fold(text, self.lexicon_letters)


class Directions:
    """A bundle's language pairs, each loaded on first use."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        tokenizer = bundle.manifest.tokenizer
        subwords = {name: Subwords(bundle.folder / name) for name in {tokenizer.source, tokenizer.target}}
        self.source, self.target = subwords[tokenizer.source], subwords[tokenizer.target]
        self._loaded: dict[tuple[str, str], Direction] = {}

    def get(self, source: str | None, target: str) -> Direction:
        pair = self._bundle.pair(source, target)
        key = (pair.source, pair.target)
        if key not in self._loaded:
            self._loaded[key] = self._load(pair)
        return self._loaded[key]

    def _load(self, pair: LanguagePair) -> Direction:
        words = (self._bundle.folder / pair.lexicon).read_text(encoding="utf-8").split() if pair.lexicon else []
        lexicon, special = Lexicon(words, self.target.carries), self._bundle.manifest.tokenizer
        vocabulary = Vocabulary(
            self.target.pieces, special.start_id, special.end_id, lexicon.respell if words else None
        )
        return Direction(pair.target, pair.prefix, self.source, self.target, vocabulary, lexicon.letters)
