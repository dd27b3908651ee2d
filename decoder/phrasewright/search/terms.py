"""Terms that inflect: a word of the model's own counts as a term if it is a form of it, or a compound with it.

A word's attention on a forced position is a leak, and is charged. The charge is put off while the word may still turn
out to be that term.
"""

from collections.abc import Iterator, Sequence
from typing import final

from phrasewright.search.moves import Moves
from phrasewright.search.protocol import Forms
from phrasewright.search.row import Row
from phrasewright.search.rules import Item, translate
from phrasewright.search.settings import Settings
from phrasewright.search.source import Option, Source, positions_in, share_of
from phrasewright.search.vocabulary import Vocabulary

_LEAST_ATTENTION = 0.15  # on a term or on its partner in a compound, summed over a word's tokens
_REACH = 3  # to the partner, as in "name of the scene"
_SHORTEST_PART = 3
_NO_OWN_WORD = 100.0  # a leak that rules out any other reading


@final
class InflectingTerms:
    def __init__(self, source: Source, vocabulary: Vocabulary, settings: Settings, moves: Moves) -> None:
        self._source = source
        self._vocabulary = vocabulary
        self._settings = settings
        self._moves = moves
        self._terms: dict[int, tuple[Forms, list[int]]] = {}
        for position in positions_in(source.forced):
            if forms := source.symbols[position].forms:
                self._terms[position] = forms, self._partners(position)
        self.exist = bool(self._terms)

    def reopened(self, row: Row) -> Row | None:
        """The row as it would be had the model itself written the term that ends here, so that the word can go on."""
        ended = [
            (item, item.option, item.previous)
            for item in row.placed
            if not item.remaining and item.option and item.option.origin == "forced"
            if item.previous and item.option.covers.bit_length() - 1 in self._terms
        ]
        if not ended:
            return None
        best, option, before = max(ended, key=lambda each: each[0].score)
        link = [0.0] * len(self._source.symbols)
        link[option.covers.bit_length() - 1] = 1.0
        reopened = Row(row.token, row.parent, best.score, [], [before])
        reopened.word = option.tokens
        reopened.word_score = best.score - before.score
        reopened.word_link = link
        reopened.word_leak = _NO_OWN_WORD
        return reopened

    def may_go_on(self, row: Row, token: int, ahead: list[float]) -> bool:
        """Whether the row's unfinished word can still become a term's form, or a compound that the source calls for."""
        assert row.word_link is not None
        start = self._vocabulary.text((*row.word, token)).lstrip()
        for position, (forms, partners) in self._terms.items():
            if row.word_link[position] < _LEAST_ATTENTION:
                continue
            if forms.may_become_inflected(start):
                return True
            is_called_for = any(row.word_link[each] + ahead[each] >= _LEAST_ATTENTION for each in partners)
            if is_called_for and forms.may_become_compound(start):
                return True
        return False

    def readings(self, row: Row, text: str) -> Iterator[Item]:
        """Apply Translate for each term that the row's finished word is."""
        assert row.word_link is not None
        word, link, settings = text.lstrip(), row.word_link, self._settings
        for position, (forms, partners) in self._terms.items():
            if link[position] < _LEAST_ATTENTION:
                continue
            joins, score = 0, row.word_score
            if not forms.is_inflected(word):
                rest = forms.rest_of_compound(word)
                if len(rest) <= _SHORTEST_PART:
                    continue
                joins = self._joined(position, partners, rest, link)
                score -= 0.0 if joins else settings.stray_compound_price
            others = share_of(link, positions_in(self._source.forced & ~joins & ~(1 << position)))
            score -= settings.leak_price * max(others - settings.leak_allowance * len(row.word), 0.0)
            option = Option(1 << position, row.word, text, "forced", joins=joins)
            yield from self._translate(row.waiting, option, score)

    def _translate(self, items: Sequence[Item], option: Option, score: float) -> Iterator[Item]:
        source = self._source
        for item in items:
            if (option.covers | option.joins & source.forced) & item.coverage:
                continue
            entered = self._moves.enter(item, source.region_around(option.covers))
            done = translate(source, entered, option, score) if entered else None
            # The rest of a compound's span is translated too, by no further text.
            for position in positions_in(option.joins & ~item.coverage):
                done = translate(source, done, Option(1 << position, (), "", "rule"), 0.0) if done else None
            if done:
                yield done

    def _joined(self, position: int, partners: list[int], rest: str, link: list[float]) -> int:
        """The positions from a term to the other part of its compound. That is a free word, or a term in the word."""
        for partner in sorted(partners, key=lambda each: link[each], reverse=True):
            is_term = partner in self._terms
            if self._terms[partner][0].rest_of_compound(rest) if is_term else link[partner] >= _LEAST_ATTENTION:
                low, high = sorted((position, partner))
                return (2 << high) - (1 << low) & ~(1 << position)
        return 0

    def _partners(self, position: int) -> list[int]:
        """The words nearby that no tag, mark or forced word parts from this one, and a term right beside it."""
        symbols, found = self._source.symbols, []
        for step in (-1, 1):
            for other in range(position + step, position + step * (_REACH + 1), step):
                if not 0 <= other < len(symbols) or symbols[other].kind != "word":
                    break
                symbol = symbols[other]
                if symbol.forced:
                    found += [other] if symbol.forms and other == position + step else []
                    break
                if symbol.text[:1].isalpha():
                    found.append(other)
                elif symbol.text != "-":
                    break
        return found
