"""A SentencePiece model, and what it cannot spell."""

import json
import re
import unicodedata
from functools import lru_cache
from pathlib import Path

from anyascii import anyascii
from sentencepiece import SentencePieceProcessor

from phrasewright.bundle import Tokenizer
from phrasewright.language.scripts import is_unspaced
from phrasewright.search.vocabulary import SPACE, UNKNOWN

# A private-use character, which no vocabulary holds. Text encoded after it is glued to what came before.
_GLUE = "\ue000"
# Normalization writes these vowels of Thai and Lao as two signs, which loses nothing.
_TAKEN_APART = {"\u0e33": "\u0e4d\u0e32", "\u0eb3": "\u0ecd\u0eb2"}
_CONTROL = re.compile(r"</?s>|<pad>|<eo[cpd]>|<c\d+\.\d+>|>>\w+<<")


class Subwords:
    def __init__(self, path: Path, ids_path: Path | None = None) -> None:
        """`ids_path` is a JSON file that numbers the pieces, as Marian's vocab.json does."""
        self._model = model = SentencePieceProcessor(model_file=str(path))
        self._own_pieces: list[str] = model.id_to_piece(list(range(model.get_piece_size())))
        self._ids: dict[str, int] | None = json.loads(ids_path.read_bytes()) if ids_path else None
        if self._ids is None:
            self._unknown: int = model.unk_id()
            self.pieces = [
                "" if model.is_control(token) or piece.startswith("<2") else piece  # MADLAD-400's target tags
                for token, piece in enumerate(self._own_pieces)
            ]
        else:
            self._unknown = self._ids["<unk>"]
            self.pieces = [""] * (max(self._ids.values()) + 1)
            for piece, token in self._ids.items():
                self.pieces[token] = "" if _CONTROL.fullmatch(piece) else piece
        self.pieces[self._unknown] = UNKNOWN
        self.is_unspaced = sum(is_unspaced(piece[-1]) for piece in self._own_pieces) > len(self._own_pieces) // 20
        self._glue_length = len(model.encode(_GLUE))
        self.encode = lru_cache(maxsize=1 << 16)(self._encode)
        self._carries_character = lru_cache(maxsize=1 << 14)(self._check_character)

    def commonest_pieces(self) -> list[str]:
        return sorted(self._own_pieces, key=lambda piece: -self._model.get_score(self._model.piece_to_id(piece)))

    def _encode(self, text: str, spaced: bool = True) -> tuple[int, ...]:
        if not spaced:
            return self._encode(_GLUE + text)[self._glue_length :] or (self._unknown,)
        if self._ids is None:
            return tuple(self._model.encode(text))
        return tuple(self._ids.get(piece, self._unknown) for piece in self._model.encode(text, out_type=str))

    def _check_character(self, character: str) -> bool:
        spelled = "".join(self.pieces[token] for token in self._encode(character))
        return character != UNKNOWN and spelled in (SPACE + character, SPACE + _TAKEN_APART.get(character, character))

    def carries(self, text: str) -> bool:
        return all(map(self._carries_character, text))

    def fold(self, text: str, keep: str = "") -> str:
        """Return the nearest spelling that the vocabulary has.

        Characters in `keep` stay, and become the unknown token.
        """
        text = unicodedata.normalize("NFC", text)
        if self.carries("".join(words := text.split())):
            return " ".join(words)
        folded = (c if c in keep or self._carries_character(c) else " " if c.isspace() else anyascii(c) for c in text)
        return " ".join("".join(c for c in "".join(folded) if c in keep or c == " " or self.carries(c)).split())

    def is_one_piece(self, word: str) -> bool:
        """Say whether a word is one piece, which is a sign that it is common."""
        return sum(self.pieces[token] != SPACE for token in self.encode(word)) == 1


def load_subwords(folder: Path, tokenizer: Tokenizer) -> tuple[Subwords, Subwords]:
    """Return the source's and the target's subwords, which may be the same."""
    sides = [(tokenizer.source, tokenizer.source_ids), (tokenizer.target, tokenizer.target_ids)]
    loaded = {(model, ids): Subwords(folder / model, folder / ids if ids else None) for model, ids in set(sides)}
    return loaded[sides[0]], loaded[sides[1]]
