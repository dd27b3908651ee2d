"""A SentencePiece model, and what it cannot spell."""

from functools import lru_cache
from pathlib import Path

from anyascii import anyascii
from sentencepiece import SentencePieceProcessor

from phrasewright.search.vocabulary import SPACE, UNKNOWN

# A private-use character, which no vocabulary holds. Text encoded after it is glued to what came before.
_GLUE = "\ue000"


class Subwords:
    def __init__(self, path: Path) -> None:
        self._model = SentencePieceProcessor(model_file=str(path))
        self._unknown: int = self._model.unk_id()
        pieces = self._model.id_to_piece(list(range(self._model.get_piece_size())))
        self.pieces: list[str] = ["" if self._model.is_control(token) else piece for token, piece in enumerate(pieces)]
        self.pieces[self._unknown] = UNKNOWN
        self.encode = lru_cache(maxsize=1 << 16)(self._encode)
        self._carries_character = lru_cache(maxsize=1 << 14)(self._check_character)

    def _encode(self, text: str, spaced: bool = True) -> tuple[int, ...]:
        tokens = self._model.encode(text if spaced else _GLUE + text)
        return tuple(tokens if spaced else tokens[2:] or [self._unknown])

    def _check_character(self, character: str) -> bool:
        return (
            "".join(self.pieces[token] for token in self._model.encode(character))
            == SPACE + character
            != SPACE + UNKNOWN
        )

    def carries(self, text: str) -> bool:
        return all(map(self._carries_character, text))

    def fold(self, text: str, keep: str = "") -> str:
        """The nearest spelling that the vocabulary has. Characters in `keep` stay, and become the unknown token."""
        folded = (c if c in keep or self._carries_character(c) else " " if c.isspace() else anyascii(c) for c in text)
        return " ".join("".join(c for c in "".join(folded) if c in keep or c == " " or self.carries(c)).split())

    def is_one_piece(self, word: str) -> bool:
        """A sign that a word is common, as it is written."""
        return sum(self.pieces[token] != SPACE for token in self.encode(word)) == 1
