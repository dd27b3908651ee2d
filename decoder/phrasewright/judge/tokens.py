"""Cuts prose into the judge's tokens."""

from typing import NamedTuple

from sentencepiece import SentencePieceProcessor

from phrasewright.quality.prose import VALUE
from phrasewright.text.edits import Span

START, PADDING, END, _UNKNOWN = 0, 1, 2, 3

_SPACE = "▁"


class Tokens(NamedTuple):
    ids: list[int]
    spans: list[Span]  # in the prose


class Tokenizer:
    def __init__(self, model: bytes) -> None:
        self._pieces = SentencePieceProcessor(model_proto=model)

    def ids(self, prose: str) -> list[int]:
        """The model's numbers are one higher than SentencePiece's, whose 0 is the unknown piece."""
        return [piece + 1 if piece else _UNKNOWN for piece in self._pieces.encode(_folded(prose))]

    def tokens(self, prose: str) -> Tokens:
        folded = _folded(prose)
        spans = []
        position = 0
        for piece in self._pieces.encode(folded, out_type=str):
            letters = piece.lstrip(_SPACE)
            while position < len(folded) and folded[position].isspace():
                position += 1
            # SentencePiece respells some characters, such as a wide comma, so a piece may not be found.
            start = max(folded.find(letters, position, position + len(letters) + 2), position)
            position = min(start + len(letters), len(folded))
            spans.append((start, position))
        return Tokens(self.ids(prose), spans)


def _folded(prose: str) -> str:
    """Title case would split a word into other tokens. Each character keeps its place."""
    return prose.replace("İ", "i").lower().replace(VALUE, "#")
