"""What the search needs to know of target tokens: where words begin and end, and which may be proposed."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import final

from phrasewright.language.scripts import is_unspaced

SPACE = "▁"
UNKNOWN = "\ufffd"

# A soft hyphen is a typesetting leftover in training text, never a translation.
_NEVER_PROPOSED = {"", "\xad"}
_CLOSING_PUNCTUATION = frozenset(".,;:!?)]}»”%")


def _is_mark(character: str) -> bool:
    """Such as a vowel sign, which belongs to the letter before it."""
    return not character.isascii() and unicodedata.category(character).startswith("M")


def _is_word_character(character: str) -> bool:
    """In a script without spaces, each piece is a word."""
    is_letter = character.isalnum() or character in ("_", UNKNOWN) or _is_mark(character)
    return is_letter and not is_unspaced(character)


@final
class Vocabulary:
    """`pieces` has "" for control tokens. `respell` mends a word that holds UNKNOWN, or returns None.

    `lead_id` is fed before `start_id`, which is then the target language's token.
    """

    def __init__(
        self, pieces: Sequence[str], start_id: int, end_id: int, respell: Callable[[str], str | None] | None = None
    ) -> None:
        self.pieces = list(pieces)
        self.start_id = start_id
        self.lead_id: int | None = None
        self.end_id = end_id
        self.respell = respell
        self.unknown = frozenset(token for token, piece in enumerate(pieces) if piece == UNKNOWN)
        never = frozenset(token for token, piece in enumerate(pieces) if piece in _NEVER_PROPOSED)
        self.never_proposed = never if respell else never | self.unknown
        self.percent_signs = frozenset(token for token, piece in enumerate(pieces) if "%" in piece)
        self._starts_word = [not _is_word_character(piece[:1]) for piece in pieces]
        self._is_attached = [_is_mark(piece[:1]) for piece in pieces]
        self._ends_word = [not _is_word_character(piece[-1:]) for piece in pieces]
        # Chinese and Japanese have no space after a comma or a colon.
        has_no_spaces = sum(is_unspaced(piece[-1:] or " ") for piece in pieces) > len(pieces) // 20
        self._needs_space_after = frozenset() if has_no_spaces else _CLOSING_PUNCTUATION

    def starting_with(self, token: int) -> "Vocabulary":
        other = Vocabulary(self.pieces, token, self.end_id, self.respell)
        other.lead_id = self.start_id
        return other

    def word_edge(self, previous: int, token: int) -> bool:
        """Whether one word ends and another begins between two tokens. A punctuation mark is a word."""
        is_edge = self._starts_word[token] or self._ends_word[previous]
        return is_edge and self.pieces[previous] != SPACE and not self._is_attached[token]

    def option_may_follow(self, previous: int, token: int) -> bool:
        """An option starts a word. It needs a space unless it follows something like a bracket or a hyphen."""
        if not self.word_edge(previous, token):
            return False
        before = self.pieces[previous]
        return self._starts_word[token] or (before != "" and before[-1] not in self._needs_space_after)

    def text(self, tokens: Sequence[int]) -> str:
        if len(tokens) == 1:
            return self.pieces[tokens[0]].replace(SPACE, " ")
        return "".join([self.pieces[token] for token in tokens]).replace(SPACE, " ")
