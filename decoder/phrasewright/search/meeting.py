"""Drops a row that has come to the same last tokens as a better one. From there on, the model treats the two alike."""

from typing import Final, final

from phrasewright.search.row import Row
from phrasewright.search.source import Source

_TOKENS: Final = 3
_MOST_LAG: Final = 4  # tokens, by which one way to the same words may be longer than another
_BENEFIT_OF_DOUBT: Final = 0.15  # for each of those tokens, or else translations would become shorter


@final
class Meetings:
    def __init__(self, source: Source, length_penalty: float) -> None:
        self._tags_and_forced_words = source.everything & ~source.free
        self._length_penalty = length_penalty
        # By last tokens and coverage: the score and the length of the best row that was there lately.
        self._passed: dict[tuple[tuple[int, ...], int], tuple[float, int]] = {}

    def survivors(self, children: list[Row], parents: list[Row], length: int, margin: float) -> list[Row]:
        """`children` are sorted, the best first. That one always stays, and those beyond `margin` never do."""
        kept: list[Row] = []
        for row in children:
            if row.score < children[0].score - margin:
                break
            row.recent = (*parents[row.parent].recent[1 - _TOKENS :], row.token)
            if not self._is_outdone(row, length) or not kept:
                kept.append(row)
        return kept

    def _is_outdone(self, row: Row, length: int) -> bool:
        if row.underway or len(row.placed) + bool(row.waiting) != 1:
            return False  # it stands for several readings of its last word
        item = row.waiting[0] if row.waiting else row.placed[0]
        place = row.recent, item.coverage & self._tags_and_forced_words
        rival = self._passed.get(place)
        if rival is not None and length - rival[1] <= _MOST_LAG:
            rival_score, rival_length = rival
            # The length penalty will forgive a longer row a part of each further token's cost.
            forgiven = self._length_penalty * -row.score / length + _BENEFIT_OF_DOUBT
            if row.score + forgiven * (length - rival_length) < rival_score:
                return True
        self._passed[place] = row.score, length
        return False
