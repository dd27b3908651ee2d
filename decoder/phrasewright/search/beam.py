"""The search for one sentence: the best rows for each target length, until a finished derivation beats them all."""

import math
from operator import attrgetter
from typing import Final, final

import numpy as np

from phrasewright.search.completion import complete
from phrasewright.search.expansion import Expander
from phrasewright.search.guide import Following, Guide
from phrasewright.search.leaning import Leaning
from phrasewright.search.meeting import Meetings
from phrasewright.search.moves import Moves
from phrasewright.search.planning import Choice, Planning
from phrasewright.search.protocol import AHEAD, LINK, Floats
from phrasewright.search.result import Result
from phrasewright.search.row import Row
from phrasewright.search.rules import AXIOM, Item, derivation
from phrasewright.search.settings import Settings
from phrasewright.search.source import Source, positions_in
from phrasewright.search.vocabulary import Vocabulary

_LEAST_EMPTY_PROBABILITY = 1e-4
_LEAST_OWN_ATTENTION = 0.1
_NO_ATTENTION: Final[list[float]] = []
_LEAST_MARGIN_SHARE: Final = 0.05
_by_score = attrgetter("score")


@final
class Beam:
    def __init__(
        self,
        source: Source,
        vocabulary: Vocabulary,
        settings: Settings,
        max_length: int = 0,
        choice: Choice = None,
        guide: Guide | None = None,
    ) -> None:
        self.source = source
        self.settings = settings
        self.result: Result | None = None
        forced = (source.symbols[position].forced for position in positions_in(source.forced))
        self._max_length = max_length or (
            2 * sum(len(symbol.tokens) for symbol in source.symbols)
            + sum(max(len(option.tokens) for option in options) for options in forced)
            + 10
        )
        self._moves = Moves(source)
        self._expander = Expander(source, vocabulary, settings, self._moves, guide.trusted if guide else 0)
        self._following = Following(guide) if guide else None
        self._leaning = (
            Leaning(source.favourites) if source.favourites and settings.model_options and not guide else None
        )
        self._max_length += len(guide.tokens) if guide else 0
        # The last tokens say too little about a row that follows a plan or a table's phrase.
        may_merge = settings.merges_rows and not (
            settings.codes or settings.table_options or math.isinf(settings.margin)
        )
        self._meetings = Meetings(source, settings.length_penalty) if may_merge else None
        self._start_id = vocabulary.start_id
        self._pieces = vocabulary.pieces
        self._links_ahead = settings.links_ahead
        self._short_ones: list[Result] = []
        self._planning = Planning(settings.codes, choice, settings.beam, settings.margin) if settings.codes else None
        self.length = 0  # target tokens so far, apart from the plan's
        self.rows = [Row(vocabulary.start_id, 0, 0.0, [AXIOM], [])]
        self._first_position, self._awaits_language = 0, vocabulary.lead_id is not None
        if vocabulary.lead_id is not None:
            self.rows[0].token = vocabulary.lead_id
        self._links: list[list[float]] = []  # of the previous step's rows
        self._best, self._best_normalized, self._best_is_goal = AXIOM, -math.inf, False
        self._best_length = 0

    @property
    def position(self) -> int:
        return self.length + (self._planning.steps if self._planning else self._first_position)

    def price_omissions(self, empty: Floats) -> None:
        """Take the empty model's probabilities [L], which come with the first reply."""
        shares = self.source.shares
        by_word = empty[: len(shares)] @ shares / np.maximum(shares.sum(axis=0), _LEAST_EMPTY_PROBABILITY)
        scores = self.settings.omission_weight * np.log(np.maximum(by_word, _LEAST_EMPTY_PROBABILITY))
        self._moves.omission_scores = scores.tolist()

    def wanted(self) -> list[list[int]]:
        if self._planning and not self._planning.is_over:
            return [self._planning.wanted() for _ in self.rows]
        if steering := self._following or self._leaning:
            return [self._expander.wanted(row) + steering.wanted(row) for row in self.rows]
        return [self._expander.wanted(row) for row in self.rows]

    def advance(
        self, tokens: list[list[int]], scores: list[list[float]], wanted: list[dict[int, float]], attention: Floats
    ) -> None:
        """Take the model's reply for each row: its best tokens, and `attention` [rows, 2, L]."""
        if self._awaits_language:
            self.rows[0].token = self._start_id
            self._first_position = 1
            self._awaits_language = False
            return
        if self._planning and not self._planning.is_over:
            self.rows = self._planning.advance(wanted)
            return
        if self._planning and not self.length:
            for row in self.rows:
                row.token = self._start_id  # to the text, the end of the codes is the sentence's start

        self._expand(tokens, scores, wanted, attention)
        self.length += 1
        if self.settings.most_characters:
            self._keep_to_the_limit()
        else:
            for item in self._expander.endings:
                self._consider_ending(item)
        leader = self.rows[0]
        self.rows = self._select(self._expander.children)
        if not self.rows or self.length == self._max_length:
            self._conclude(leader)

    def _expand(
        self, tokens: list[list[int]], scores: list[list[float]], wanted: list[dict[int, float]], attention: Floats
    ) -> None:
        links, ahead = self._by_position(attention)
        following = self._following
        self._expander.begin_step()
        for index, row in enumerate(self.rows):
            own_ahead = ahead[index] if ahead else _NO_ATTENTION
            if following or self._leaning:
                top = list(zip(tokens[index], scores[index], strict=False))
                if following:
                    top, wanted[index] = following.steer(row, top, wanted[index])
                elif self._leaning:
                    top = self._leaning.steer(row, top, wanted[index], own_ahead)
                tokens[index] = [token for token, _ in top]
                scores[index] = [score for _, score in top]
            self._expander.expand(index, row, tokens[index], scores[index], wanted[index], links[index], own_ahead)
        if following:
            for child in self._expander.children:
                following.move(self.rows[child.parent], child)

    def _keep_to_the_limit(self) -> None:
        settings, expander = self.settings, self._expander
        for goal in filter(None, map(self._moves.finish, expander.endings)):
            if goal.score > settings.least_score:
                self._short_ones.append(Result(derivation(goal), goal.score, False, None, self.length))
        for child in expander.children:
            child.characters = self.rows[child.parent].characters + len(self._pieces[child.token])
        fitting = (child for child in expander.children if child.characters <= settings.most_characters)
        expander.children = [child for child in fitting if child.score > settings.least_score]

    def _by_position(self, attention: Floats) -> tuple[list[list[float]], list[list[float]]]:
        """For each row and source position: where its newest token came from, and what its next will translate."""
        links = self._summed(attention, LINK)
        ahead = self._summed(attention, AHEAD) if self._expander.looks_ahead or self._leaning else []
        earlier_links = self._links
        self._links = links
        if self._links_ahead and earlier_links:
            links = [earlier_links[row.parent] for row in self.rows]
        return links, ahead

    def _summed(self, attention: Floats, kind: int) -> list[list[float]]:
        shares = self.source.shares
        by_position = attention[:, kind, : len(self.source.ids)].dot(shares)
        if example := self.source.example:
            # A word that is copied from the example still translates one of the source.
            by_position /= np.maximum(1 - attention[:, kind, :example].sum(axis=1, keepdims=True), _LEAST_OWN_ATTENTION)
        summed: list[list[float]] = by_position.tolist()
        return summed

    def _consider_ending(self, item: Item) -> None:
        if self.settings.normalized(item.score, self.length) <= self._best_normalized:
            return
        goal = self._moves.finish(item)
        score = goal.score if goal else complete(self.source, self._moves, item).score - self._unplaced_price(item)
        normalized = self.settings.normalized(score, self.length)
        if normalized > self._best_normalized:
            self._best, self._best_normalized, self._best_is_goal = goal or item, normalized, goal is not None
            self._best_length = self.length

    def _unplaced_price(self, item: Item) -> float:
        opening_tags = sum(1 << tag for tag in self.source.regions if tag >= 0)
        return self.settings.unplaced_price * ((self.source.forced | opening_tags) & ~item.coverage).bit_count()

    def _select(self, children: list[Row]) -> list[Row]:
        settings = self.settings
        if len(children) > 1:
            children.sort(key=_by_score, reverse=True)
        # Scores only fall. So a row is lost once it could not beat the best ending even at the most favourable
        # length; the pruned search assumes that it ends soon.
        horizon = self._max_length if math.isinf(settings.margin) and not settings.careful else self.length + 2
        if self._best is not AXIOM:
            children = [row for row in children if settings.normalized(row.score, horizon) > self._best_normalized]
        if not children:
            return []
        if self._meetings:
            margin = max(settings.margin, settings.reserve_margin if self.source.forced else 0.0)
            children = self._meetings.survivors(children, self.rows, self.length, margin)
        rows = children[:1]
        for rank, row in enumerate(children[1 : settings.beam]):
            # Each further row costs as much as the second but wins more rarely, so it must be closer to the best.
            share = max(1 - settings.margin_taper * rank / (settings.beam - 1), _LEAST_MARGIN_SHARE)
            if row.score < rows[0].score - settings.margin * share:
                break
            rows.append(row)
        if not self.source.forced:
            return rows

        # Keep the best row for each smaller number of forced words still to place.
        reserves = []
        fewest = min([self._still_to_place(row) for row in rows])
        for row in children[len(rows) :]:
            if fewest == 0 or row.score < children[0].score - settings.reserve_margin:
                break
            if self._still_to_place(row) < fewest:
                reserves.append(row)
                fewest = self._still_to_place(row)
        width = max(settings.beam, 2)
        reserves = reserves[: width // 2]
        return rows[: width - len(reserves)] + reserves

    def _still_to_place(self, row: Row) -> int:
        forced = self.source.forced
        items = row.items() if row.underway else row.waiting[:1] + row.placed
        return min([(forced & ~item.coverage).bit_count() for item in items])

    def _conclude(self, leader: Row) -> None:
        item = self._best if self._best is not AXIOM else max(leader.items(), key=_by_score)
        if not self._best_is_goal:
            item = complete(self.source, self._moves, item)
        self.rows = []
        plan, plan_score = self._planning.outcome(item) if self._planning else (None, 0.0)
        length = self._best_length or self.length
        short_ones = tuple(sorted(self._short_ones, key=_by_score, reverse=True))
        draft_scores = self._following.scores() if self._following else ()
        self.result = Result(
            derivation(item), item.score + plan_score, not self._best_is_goal, plan, length, draft_scores, short_ones
        )
