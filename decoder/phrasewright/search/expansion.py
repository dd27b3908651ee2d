"""One step of one sentence: every way in which its rows can grow by a token.

The paper lists its options beforehand. Ours have three sources, and `expand` asks each for the next tokens:

    the model's own words   `_propose`; `Linker` turns a finished word into an option and applies Translate
    the phrase table        `_follow_table`, along a trie of its options' tokens
    terms and placeholders  `_start_options` applies Translate at once, and `_continue_options` feeds the rest

Push and Pop write no token, so `Moves` applies them on the way to a Translate. Items that come to the same token
share one child row (`_child`), and so one row of the model's batch.
"""

import math
from typing import Final, final

from phrasewright.search.linker import Linker, Settled
from phrasewright.search.moves import Moves
from phrasewright.search.row import Row
from phrasewright.search.rules import Item, translate
from phrasewright.search.settings import Settings
from phrasewright.search.source import Option, Source, positions_in, share_of
from phrasewright.search.table import Node, Underway, finish_options
from phrasewright.search.terms import InflectingTerms
from phrasewright.search.vocabulary import SPACE, Vocabulary

_LEAST_ATTENTION: Final = 1e-6


@final
class Expander:
    """After `expand` for each row, `children` holds the candidate rows and `endings` the ways to stop here."""

    def __init__(
        self, source: Source, vocabulary: Vocabulary, settings: Settings, moves: Moves, trusted: int = 0
    ) -> None:
        """A word is not charged for attending to the `trusted` forced positions."""
        self._source = source
        self._vocabulary = vocabulary
        self._settings = settings
        self._moves = moves
        self._terms = InflectingTerms(source, vocabulary, settings, moves)
        self._linker = Linker(source, vocabulary, settings, moves, self._terms)
        self._banned = source.banned | vocabulary.unknown if settings.careful else source.banned
        self._forced_positions = list(positions_in(source.forced & ~trusted))
        self._options = [
            option for position in positions_in(source.forced) for option in source.symbols[position].forced
        ]
        self._tries: dict[bool, Node] = {}  # by whether the sentence has begun
        if settings.table_options:
            offered = [option for option in source.table_options() if option.covers or settings.insertions]
            for begun in (False, True):
                self._tries[begun] = Node([option for option in offered if option.opens_sentence is not begun])
        self._table_bonus = settings.table_bonus if settings.model_options else 0.0
        self._margin = settings.margin
        self._has_model_options = settings.model_options
        self.looks_ahead = bool(self._options or self._tries)  # or else `expand` has no use for that attention
        self.children: list[Row] = []
        self.endings: list[Item] = []  # with the end token's score added; tags may still be open or unplaced
        self._best = -math.inf
        # Of the row that is being expanded.
        self._index = 0
        self._row = Row(vocabulary.start_id, 0, 0.0, [], [])
        self._settled: Settled | None = None
        self._first_child = 0

    def begin_step(self) -> None:
        self.children = []
        self.endings = []
        self._best = -math.inf

    def wanted(self, row: Row) -> list[int]:
        """The tokens that this row's options need scored."""
        tokens = [item.remaining[0] for item in row.placed if item.remaining]
        if not self._has_model_options:
            tokens.append(self._vocabulary.end_id)
        if self._options:
            covered = -1
            for item in row.items():
                covered &= item.coverage
            tokens += [option.tokens[0] for option in self._options if not option.covers & covered]
        if self._tries:
            tokens += self._tries[row.begun].next_tokens()
            for underway in row.underway:
                tokens += underway.node.next_tokens()
        return tokens

    def expand(
        self,
        index: int,
        row: Row,
        tokens: list[int],
        scores: list[float],
        wanted: dict[int, float],
        link: list[float],
        ahead: list[float],
    ) -> None:
        """`tokens` are the model's best. `link` and `ahead` are its attention by source position."""
        if row.waiting:
            self._hear(row, link)
        self._index = index
        self._row = row
        self._settled = None
        self._first_child = len(self.children)
        for underway in row.underway:
            row.placed += finish_options(self._source, self._moves, underway, self._settings.table_link_weight)
        if self._has_model_options:
            self._propose(tokens, scores, ahead)
        elif (end := wanted[self._vocabulary.end_id]) > -self._settings.end_margin:
            self._end(end)
        if self._tries:
            self._follow_table(wanted, ahead)
        if self._options:
            self._continue_options(wanted, ahead)
            self._start_options(wanted, ahead)
            for child in self.children[self._first_child :]:
                child.placed = self._linker.recombine(child.placed)

    def _hear(self, row: Row, link: list[float]) -> None:
        """Take in the newest token's link. A token of the model's own that translates a forced word is charged."""
        earlier = row.word_link
        row.word_link = link if earlier is None else [earlier[place] + link[place] for place in range(len(link))]
        if self._forced_positions:
            leak = share_of(link, self._forced_positions) - self._settings.leak_allowance
            if leak > 0:
                row.word_leak += self._settings.leak_price * leak

    def _at_word_edge(self) -> Settled:
        """The row's items with no option left open, from which a new word may begin."""
        if self._settled is None:
            self._settled = self._linker.settle(self._row)
        return self._settled

    def _child(self, token: int, score: float) -> Row:
        """The row after this token, which is to hold an item with this score."""
        self._best = max(self._best, score)
        for place in range(self._first_child, len(self.children)):
            child = self.children[place]
            if child.token == token:
                child.score = max(child.score, score)
                return child
        row = self._row
        child = Row(token, self._index, score, [], [])
        child.said = row.said
        child.repeats = row.repeats
        child.begun = row.begun or self._vocabulary.pieces[token][-1:].isalnum()
        self.children.append(child)
        return child

    def _propose(self, tokens: list[int], scores: list[float], ahead: list[float]) -> None:
        """Each of the model's best tokens ends the sentence, begins a word, or lengthens one."""
        row = self._row
        vocabulary = self._vocabulary
        for rank in range(len(tokens)):
            token = tokens[rank]
            score = scores[rank]
            if row.score + score < self._best - self._margin:
                break
            if token == vocabulary.end_id:
                self._end(score)
            elif token >= len(vocabulary.pieces) or token in vocabulary.never_proposed or token in self._banned:
                continue
            elif vocabulary.word_edge(row.token, token):
                self._begin_word(token, score)
            else:
                self._lengthen_word(token, score, ahead)

    def _begin_word(self, token: int, score: float) -> None:
        settled = self._at_word_edge()
        if not settled.items or self._linker.would_loop(settled, token):
            return
        child = self._child(token, settled.items[0].score + score)
        child.waiting = settled.items
        child.said = settled.said
        child.repeats = settled.repeats
        child.word = (token,)
        child.word_score = score

    def _lengthen_word(self, token: int, score: float, ahead: list[float]) -> None:
        """The word is the model's own, or else a term that may take an ending."""
        row, terms = self._row, self._terms
        grown, before = row, -math.inf
        if row.waiting:
            is_excused = row.word_leak > 0 and terms.exist and terms.may_go_on(row, token, ahead)
            before = row.waiting[0].score + row.word_score - (0.0 if is_excused else row.word_leak)
        term = terms.reopened(row) if terms.exist and row.placed else None
        if term and term.score > before and terms.may_go_on(term, token, ahead):
            grown, before = term, term.score
        if grown.waiting:
            child = self._child(token, before + score)
            child.waiting, child.word, child.word_link = grown.waiting, (*grown.word, token), grown.word_link
            child.word_score, child.word_leak = grown.word_score + score, grown.word_leak

    def _end(self, score: float) -> None:
        row, vocabulary = self._row, self._vocabulary
        if row.token != vocabulary.start_id and vocabulary.word_edge(row.token, vocabulary.end_id):
            self.endings += [item.fed(item.score + score, ()) for item in self._at_word_edge().items]

    def _follow_table(self, wanted: dict[int, float], ahead: list[float]) -> None:
        """Continue the table's options that are under way, and begin new ones."""
        for underway in self._row.underway:
            self._advance_in_table(underway, wanted, ahead)
        if items := self._at_word_edge().items:
            self._advance_in_table(Underway(items, self._tries[self._row.begun], 0.0, None), wanted, ahead)

    def _advance_in_table(self, underway: Underway, wanted: dict[int, float], ahead: list[float]) -> None:
        items = underway.items
        reach = items[0].score + underway.score + self._table_bonus
        attention = ahead if underway.ahead is None else underway.ahead
        least = self._best - self._margin - reach
        tokens = [token for token in underway.node.next_tokens() if wanted[token] >= least]
        tokens.sort(key=wanted.__getitem__, reverse=True)
        found = 0
        for token in tokens:
            if reach + wanted[token] < self._best - self._margin or found > self._settings.beam:
                break
            if underway.ahead is None and not self._vocabulary.option_may_follow(self._row.token, token):
                continue
            below = underway.node.child(token)
            for index, item in enumerate(items):
                if below.is_open_to(item):
                    bonus = self._table_bonus * below.due_trust(item, attention) if self._table_bonus else 0.0
                    score = underway.score + min(wanted[token] + bonus, 0.0)
                    child = self._child(token, item.score + score)
                    child.underway = [*child.underway, Underway(items[index:], below, score, attention)]
                    found += 1
                    break

    def _continue_options(self, wanted: dict[int, float], ahead: list[float]) -> None:
        for item in self._row.placed:
            if item.remaining:
                option, token = item.option, item.remaining[0]
                assert option
                score = item.score + self._token_score(option, len(option.tokens) - len(item.remaining), wanted, ahead)
                self._child(token, score).placed.append(item.fed(score, item.remaining[1:]))

    def _start_options(self, wanted: dict[int, float], ahead: list[float]) -> None:
        """Enter a forced word's tag and apply Translate, for each item that has not covered the word."""
        row, source, settings = self._row, self._source, self._settings
        for option in self._options:
            token = option.tokens[0]
            if token not in wanted or option.opens_sentence is row.begun:
                continue
            score = self._token_score(option, 0, wanted, ahead)
            cutoff = self._best - settings.reserve_margin
            if row.score + score < cutoff or not self._vocabulary.option_may_follow(row.token, token):
                continue
            for item in self._at_word_edge().items:
                if option.covers & item.coverage or item.score + score < cutoff:
                    continue
                entered = self._moves.enter(item, source.region_around(option.covers)) if option.covers else item
                if entered and (started := translate(source, entered, option, score, option.tokens[1:])):
                    self._child(token, started.score).placed.append(started)

    def _token_score(self, option: Option, index: int, wanted: dict[int, float], ahead: list[float]) -> float:
        """A forced option's own probability is often hopeless, so attention on its span says when it is due."""
        score = wanted[option.tokens[index]]
        discounted = self._settings.forced_discount * score
        if index > (self._vocabulary.pieces[option.tokens[0]] == SPACE):
            return discounted
        attention = ahead[option.covers.bit_length() - 1]
        return max(score, discounted + math.log(max(attention, _LEAST_ATTENTION)))
