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

    @classmethod
    def load(cls, bundle: Bundle, pair: LanguagePair, source: Subwords, target: Subwords) -> "Direction":
        words = (bundle.folder / pair.lexicon).read_text(encoding="utf-8").split() if pair.lexicon else []
        lexicon, special = Lexicon(words, target.carries), bundle.manifest.tokenizer
        vocabulary = Vocabulary(target.pieces, special.start_id, special.end_id, lexicon.respell if words else None)
        return cls(pair.target, pair.prefix, source, target, vocabulary, lexicon.letters)

    def fold(self, text: str) -> str:
        """Target text as the model knows it: it has seen the lexicon's letters as the unknown token."""
        return self.target.fold(text, self.lexicon_letters)
