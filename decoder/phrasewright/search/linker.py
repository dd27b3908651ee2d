"""Turns a word that the model proposed into translation options, by the attention that it drew."""

import math
from operator import attrgetter
from typing import Final, final

from phrasewright.language.scripts import is_unspaced
from phrasewright.search.moves import Moves
from phrasewright.search.row import Row
from phrasewright.search.rules import Item, innermost, translate
from phrasewright.search.settings import Settings
from phrasewright.search.source import ROOT, Option, Source, share_of
from phrasewright.search.terms import InflectingTerms
from phrasewright.search.vocabulary import UNKNOWN, Vocabulary

# In characters, with the space before. Short words are mostly articles, particles and prepositions.
_SHORT_WORD: Final = 5
_TYPICAL_WORD: Final = 6
_LONG_WORD: Final = 12
_UNSPACED_FACTOR: Final = 3  # a Chinese or Japanese character says as much as several letters
_AHEAD_FACTOR: Final = 0.15
_LOOP: Final = 4  # repeated words in a row
_by_score: Final = attrgetter("score")
_ONLY_THE_ROOT: Final = ({ROOT: 0.0}, [ROOT])


@final
class Settled:
    def __init__(self, items: list[Item], said: int, repeats: int) -> None:
        self.items = items  # best first
        self.said = said
        self.repeats = repeats


@final
class Linker:
    def __init__(
        self, source: Source, vocabulary: Vocabulary, settings: Settings, moves: Moves, terms: InflectingTerms
    ) -> None:
        self._terms = terms
        self._source = source
        self._vocabulary = vocabulary
        self._settings = settings
        self._threshold = settings.link_threshold
        self._moves = moves
        self._regions = [(name, r, settings.inside_factor ** len(r.path)) for name, r in source.regions.items()]
        self._said_bits: dict[tuple[str, int], int] = {}
        self._bits_by_first_token: dict[int, int] = {}
        # Without a table, which free words are covered changes an item's price but never its possible futures.
        exact = settings.table_options or settings.items_per_row is None
        self._distinguishing = source.everything if exact else source.everything & ~source.free

    def settle(self, row: Row) -> Settled:
        """The row's items if its newest word ends here. Saying a word twice for one source word has a price."""
        items = [item for item in row.placed if not item.remaining]
        text = self._spell(row.word) if row.waiting else None
        if text is None:
            return Settled(self.recombine(items), row.said, row.repeats)
        link = row.word_link
        assert link is not None
        if len(row.word) > 1:
            link = [share / len(row.word) for share in link]
        peak = _highest(link)
        bit = self._said_bits.setdefault((text.lower(), peak), 1 << len(self._said_bits))
        self._bits_by_first_token[row.word[0]] = self._bits_by_first_token.get(row.word[0], 0) | bit
        repeats = row.repeats + 1 if row.said & bit else 0
        price = self._settings.repeat_price if repeats and len(text) >= _SHORT_WORD else 0.0
        items += self._link(row, text, link, peak, row.word_score - row.word_leak - price)
        if self._terms.exist:
            items += self._terms.readings(row, text)
        return Settled(self.recombine(items), row.said | bit, repeats)

    def would_loop(self, settled: Settled, token: int) -> bool:
        """A model in a loop is sure of itself, so no price alone would bring another token into the beam."""
        return settled.repeats >= _LOOP and bool(settled.said & self._bits_by_first_token.get(token, 0))

    def recombine(self, items: list[Item]) -> list[Item]:
        if len(items) < 2:
            return items
        settings = self._settings
        items.sort(key=_by_score if settings.model_options else self._moves.promise, reverse=True)
        cutoff = items[0].score - settings.item_margin
        most = settings.items_per_row or len(items)
        kept: list[Item] = []
        for item in items:
            if item.score < cutoff or len(kept) == most:
                break
            if not self._has_its_like(kept, item):
                kept.append(item)
        if not settings.model_options:
            kept.sort(key=_by_score, reverse=True)
        return kept

    def _has_its_like(self, items: list[Item], item: Item) -> bool:
        for other in items:
            covers_alike = not (item.coverage ^ other.coverage) & self._distinguishing
            if covers_alike and item.stack == other.stack and item.remaining == other.remaining:
                return True
        return False

    def _spell(self, word: tuple[int, ...]) -> str | None:
        text = self._vocabulary.text(word)
        if UNKNOWN not in text:
            return text
        return self._vocabulary.respell(text) if self._vocabulary.respell else None

    def _link(self, row: Row, text: str, link: list[float], peak: int, score: float) -> list[Item]:
        """Apply Translate in each region that the word may belong to, at the price of the attention elsewhere."""
        source = self._source
        linked = 0
        for position in range(len(link)):
            if link[position] >= self._threshold:
                linked |= 1 << position
        prices, likely = self._region_prices(link, text) if len(self._regions) > 1 else _ONLY_THE_ROOT
        items = []
        for item in row.waiting:
            top = innermost(item)
            for region in likely if top in likely else [*likely, top]:
                entered = item if region == top else self._moves.enter(item, region)
                if not entered:
                    continue
                words = source.regions[region]
                head = peak if words.free_words >> peak & 1 else _highest_among(link, words.free_positions)
                covers = linked & words.free_words & ~entered.coverage
                option = Option(covers, row.word, text, "model", None, head, link[head] if head >= 0 else 0.0)
                if translated := translate(source, entered, option, score + prices[region]):
                    items.append(translated)
        return items

    def _region_prices(self, link: list[float], text: str) -> tuple[dict[int, float], list[int]]:
        """Each region's price, and the regions that are worth moving to.

        A punctuation mark answers only to punctuation. What is in doubt belongs outside.
        """
        settings = self._settings
        is_word = any(letter.isalnum() for letter in text)
        masses: dict[int, float] = {}
        for name, region, factor in self._regions:
            positions = region.free_positions if is_word else region.punctuation
            masses[name] = factor * share_of(link, positions, settings.link_floor)
        length = len(text) * _UNSPACED_FACTOR if is_unspaced(text[-1]) else len(text)
        if is_word and length <= _SHORT_WORD:
            masses[ROOT] += settings.unlinked_share * max(1.0 - sum(link, 0.0), 0.0)
            if settings.links_ahead:  # an article is chosen by looking at its noun, which may be in a tag
                masses = {
                    name: mass * _AHEAD_FACTOR ** len(self._source.regions[name].path) for name, mass in masses.items()
                }
        most = max(masses.values())
        # Where two words compete for one tag, as a verb and its particle do, the longer carries the meaning.
        weight = settings.link_weight * min(length, _LONG_WORD) / _TYPICAL_WORD
        prices = {name: weight * math.log(mass / most) for name, mass in masses.items()}
        return prices, [name for name, mass in masses.items() if mass >= settings.likely_share * most]


def _highest(link: list[float]) -> int:
    best = 0
    for position in range(1, len(link)):
        if link[position] > link[best]:
            best = position
    return best


def _highest_among(link: list[float], positions: list[int]) -> int:
    best = -1
    for position in positions:
        if best < 0 or link[position] > link[best]:
            best = position
    return best
