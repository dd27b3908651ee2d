"""Word links between any two texts, from the cosines of their tokens."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, product

import numpy as np
import regex

from phrasewright.judge.model import Judge, Opinion, Pair
from phrasewright.language.scripts import UNSPACED
from phrasewright.language.stems import stem_of
from phrasewright.quality.prose import VALUE, Prose, plain_prose
from phrasewright.search.protocol import Floats
from phrasewright.text.edits import Span
from phrasewright_client.segments import Hint, Link, LinkKind

_UNSPACED = regex.compile(f"[{UNSPACED}]+")
_WORD = regex.compile(rf"[{UNSPACED}]+|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|\S", regex.VERSION1)
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")
_SHORTEST_LOANWORD = 3
_LEAST_COSINE = 0.3
_SECOND_CHOICE = 0.55  # a word that nothing has chosen joins its own best partner from this cosine on
_HINT_BONUS = 0.25
_ORDER_BONUS = 0.02  # tells equal words apart
# These were chosen on glossary-dev and salesforce-dev.
_TEMPERATURE = 0.05
_DISTANCE_PRICE = 0.25
_NEIGHBOUR_BONUS = 0.12
_WEIGHT_OF_THE_TARGETS_CHOICE = 0.2


class WordLinks:
    """Words are spans of the prose. In a script without spaces, each of the judge's tokens is a word."""

    def __init__(self, opinion: Opinion, words: tuple[list[Span], list[Span]] | None = None) -> None:
        self.pair = opinion.pair
        source, text = self.pair[:2]
        self.sources, self.targets = words or (_words(source, opinion.source_spans), _words(text, opinion.text_spans))
        self.scores = _by_word(
            _by_word(opinion.cosines, opinion.source_spans, self.sources).T, opinion.text_spans, self.targets
        ).T
        places = [(np.arange(count) + 0.5) / max(count, 1) for count in self.scores.shape]
        self.scores -= _ORDER_BONUS * np.abs(places[0][:, None] - places[1][None, :])

    def anchor(self, source: str, text: str) -> None:
        """Link each variable to itself, and to nothing else. The two are the messages that the prose was read from."""
        ours = _values(self.pair.source, self.sources, source)
        theirs = _values(self.pair.text, self.targets, text)
        in_place = self.scores.copy()
        self.scores[list(ours), :] = 0
        self.scores[:, list(theirs)] = 0
        for row, column in product(ours, theirs):
            self.scores[row, column] = in_place[row, column] + (ours[row] == theirs[column]) - 0.3

    def lean_towards(self, hints: Sequence[Hint]) -> None:
        """Raise the score of words that the project's translators have used for each other."""
        stems = [stem_of(self.pair.source.text[slice(*span)]) for span in self.sources]
        written = [self.pair.text.text[slice(*span)].lower() for span in self.targets]
        for hint in hints:
            rows = [row for row, each in enumerate(stems) if each in map(stem_of, hint.source.split())]
            columns = [column for column, each in enumerate(written) if each == hint.target.lower()]
            self.scores[np.ix_(rows, columns)] += _HINT_BONUS * hint.weight

    def chances(self) -> Floats:
        """Return how likely each link is, given its rivals, the words' places and the links beside it."""
        places = [(np.arange(count) + 0.5) / count for count in self.scores.shape]
        scores = self.scores - _DISTANCE_PRICE * np.abs(places[0][:, None] - places[1][None, :])
        padded = np.pad(_shares(scores, 0.5), 1)
        in_order = padded[:-2, :-2] + padded[2:, 2:]
        swapped = padded[:-2, 2:] + padded[2:, :-2]
        return _shares(scores + _NEIGHBOUR_BONUS * (in_order + swapped / 2), _WEIGHT_OF_THE_TARGETS_CHOICE)

    def pairs(self) -> list[tuple[int, int]]:
        """Return the words that choose each other, and then those left over that have a close partner."""
        if not self.scores.size:
            return []
        chosen, choosing = self.scores.argmax(axis=1).tolist(), self.scores.argmax(axis=0).tolist()
        wishes = {*enumerate(chosen), *((row, column) for column, row in enumerate(choosing))}
        mutual = {(row, column) for row, column in wishes if chosen[row] == column and choosing[column] == row}
        links = {link for link in mutual if self.scores[link] >= _LEAST_COSINE}
        for row, column in sorted(wishes - links, key=lambda link: -self.scores[link]):
            is_beside = not links.isdisjoint(
                [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
            )
            if is_beside and self.scores[row, column] >= _SECOND_CHOICE:
                links.add((row, column))
        return sorted(links)

    def alignment(self, terms: Collection[str] = ()) -> tuple[Link, ...]:
        """Return phrases in the text's order, with each word of either side in one. `terms` are source phrases."""
        source, text = self.pair[:2]
        links = []
        rows_left, columns_left = set(range(len(self.sources))), set(range(len(self.targets)))
        for rows, columns in _phrases(self.pairs()):
            if rows_left.issuperset(rows) and columns_left.issuperset(columns):
                rows_left -= set(rows)
                columns_left -= set(columns)
                ours = self.sources[rows[0]][0], self.sources[rows[-1]][1]
                theirs = self.targets[columns[0]][0], self.targets[columns[-1]][1]
                links.append(Link(source.span(*ours), text.span(*theirs), _kind(source.text[slice(*ours)], terms)))
        links += [Link(None, text.span(*self.targets[column]), "insertion") for column in columns_left]
        links.sort(key=lambda link: link.target or (0, 0))
        return (*links, *(Link(source.span(*self.sources[row]), None, "omission") for row in sorted(rows_left)))


def _shares(scores: Floats, target_weight: float) -> Floats:
    """Return a weighted geometric mean of each link's share in its target word and in its source word."""
    if not scores.size:
        return scores
    weights = np.exp((scores - scores.max()).astype(np.float64) / _TEMPERATURE)
    of_target, of_source = (weights / weights.sum(axis=axis, keepdims=True) for axis in (0, 1))
    shares: Floats = (of_target**target_weight * of_source ** (1 - target_weight)).astype(np.float32)
    return shares


def _words(prose: Prose, tokens: list[Span]) -> list[Span]:
    words: list[Span] = []
    token_ends = {end for _, end in tokens}
    for found in _WORD.finditer(prose.text):
        cuts = (
            [end for end in range(found.start() + 1, found.end()) if end in token_ends]
            if _UNSPACED.match(found[0])
            else []
        )
        cuts = [cut for cut in cuts if not _splits_a_loanword(prose.text, cut)]
        words += pairwise([found.start(), *cuts, found.end()])
    return words


def _splits_a_loanword(text: str, cut: int) -> bool:
    """Katakana spells one foreign word in several tokens. Only a long run of it may be two words."""
    if not _KATAKANA.fullmatch(text[cut - 1 : cut + 1]):
        return False
    around = text[max(cut - _SHORTEST_LOANWORD, 0) : cut + _SHORTEST_LOANWORD]
    return len(around) < 2 * _SHORTEST_LOANWORD or not _KATAKANA.fullmatch(around)


def _by_word(cosines: Floats, tokens: list[Span], words: list[Span]) -> Floats:
    """Turn a row for each token into a row for each word. A word is as close as its closest token."""
    rows = np.zeros((len(words), cosines.shape[1]), np.float32)
    ends = [end for _, end in words]
    for (start, end), row in zip(tokens, cosines, strict=True):
        word = bisect_right(ends, start)
        while word < len(words) and words[word][0] < end:
            np.maximum(rows[word], row, out=rows[word])
            word += 1
    return rows


def _values(prose: Prose, words: list[Span], message: str) -> dict[int, str]:
    return {
        index: message[slice(*prose.span(*span))] for index, span in enumerate(words) if prose.text[span[0]] == VALUE
    }


def _phrases(links: list[tuple[int, int]]) -> list[tuple[range, range]]:
    """Join the links that share a word."""
    groups: list[tuple[set[int], set[int]]] = []
    for row, column in links:
        touching = [group for group in groups if row in group[0] or column in group[1]]
        groups = [group for group in groups if group not in touching]
        groups.append(({row}.union(*(each[0] for each in touching)), {column}.union(*(each[1] for each in touching))))
    return [(range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)) for rows, columns in groups]


def _kind(phrase: str, terms: Collection[str]) -> LinkKind:
    return "placeholder" if phrase == VALUE else "term" if phrase in terms else "phrase"


def links_between_words(
    judge: Judge, sentences: Sequence[tuple[list[str], list[str]]], languages: tuple[str, str]
) -> Iterator[list[tuple[int, int]]]:
    """Yield the links of sentences that are cut into words already."""
    pairs = [Pair(plain_prose(" ".join(ours)), plain_prose(" ".join(theirs)), languages) for ours, theirs in sentences]
    for opinion in judge.opinions(pairs):
        ours, theirs = ([found.span() for found in re.finditer("[^ ]+", prose.text)] for prose in opinion.pair[:2])
        yield WordLinks(opinion, (ours, theirs)).pairs()
