"""Chooses the alignment heads: those that attend to the right source word where that word is beyond doubt.

It is beyond doubt for a target token that is a copy of a source token, or that nearly always comes with one.
"""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np

from phrasewright.alignment.aligner import Encoded, read_attention
from phrasewright.bundle import AlignmentHeads, Head
from phrasewright.search.protocol import Floats
from phrasewright.search.vocabulary import SPACE
from phrasewright.text.direction import Direction
from phrasewright_export.calibrating.inspection import Inspection

log = logging.getLogger("phrasewright")

_LEAST_DICE = 0.6
_LEAST_COUNT = 4
_ANCHORS_A_TOKEN = 6  # so that "and" does not decide alone
_PAIRS_READ = 400
_LEAST_ANCHORS = 20
_MOST_HEADS = 6
_SHARE_OF_BEST = 0.6
_GOOD_ATTENTION = 0.35

EncodedPair = tuple[Encoded, Encoded]
Anchor = tuple[range, int]  # a source word's tokens, and a target token's place


def choose_heads(inspection: Inspection, pairs: Sequence[EncodedPair], model: str) -> AlignmentHeads:
    anchored = _find_anchors(inspection.direction, pairs)[:_PAIRS_READ]
    masses = []  # for each anchor, [link or ahead, heads]
    for index, attention in read_attention(inspection.engine, [pair for pair, _ in anchored]):
        for word, place in anchored[index][1]:
            masses.append(attention[[place, place - 1], :, word.start : word.stop].sum(axis=2))
    shape = inspection.shape
    link, ahead = np.mean(masses, axis=0) if masses else np.zeros((2, shape.layers * shape.heads))
    # Many models attend to a source word only while they predict its translation, and have moved on a step later.
    links_ahead = bool(link.max() < _SHARE_OF_BEST * ahead.max())
    link = ahead if links_ahead else link
    chosen = AlignmentHeads(link=_best(link, shape.heads), ahead=_best(ahead, shape.heads), links_ahead=links_ahead)
    if len(masses) >= _LEAST_ANCHORS and link.max() >= _GOOD_ATTENTION:
        return chosen

    log.warning(
        "warning: no attention head of %s aligns well (the best puts %.0f%% of its attention on the right word, "
        "in %d known links); tags and terms will be kept, but may be misplaced",
        *(model, 100 * link.max(), len(masses)),
    )
    if len(masses) >= _LEAST_ANCHORS:
        return chosen
    # Whole layers, at the depths where most models align.
    return AlignmentHeads(
        link=[(layer, head, 1.0) for layer in range(max(shape.layers // 3, 1)) for head in range(shape.heads)],
        ahead=[(shape.layers // 2, head, 1.0) for head in range(shape.heads)],
    )


def _best(scores: Floats, heads: int) -> list[Head]:
    ranked = np.argsort(-scores)[:_MOST_HEADS].tolist()
    return sorted(
        (head // heads, head % heads, 1.0) for head in ranked if scores[head] >= _SHARE_OF_BEST * scores.max()
    )


def _find_anchors(direction: Direction, pairs: Sequence[EncodedPair]) -> list[tuple[EncodedPair, list[Anchor]]]:
    sides = [
        (_lone_pieces(source, direction.source.pieces), _lone_pieces(target, direction.target.pieces))
        for source, target in pairs
    ]
    source_counts = Counter(piece for source, _ in sides for piece in source)
    target_counts = Counter(piece for _, target in sides for piece in target)
    together = Counter((first, second) for source, target in sides for first in source for second in target)

    def are_linked(first: str, second: str) -> bool:
        count = together[first, second]
        is_regular = count >= _LEAST_COUNT and 2 * count >= _LEAST_DICE * (source_counts[first] + target_counts[second])
        return is_regular or (first == second and first.startswith(SPACE) and len(first) > 4)

    used, anchored = Counter[str](), []
    for pair, (source, target) in zip(pairs, sides, strict=True):
        anchors = []
        for piece, (_, place) in target.items():
            words = {word for other, (word, _) in source.items() if are_linked(other, piece)}
            if len(words) == 1 and used[piece] < _ANCHORS_A_TOKEN:
                anchors.append((words.pop(), place))
                used[piece] += 1
        if anchors:
            anchored.append((pair, anchors))
    return anchored


def _lone_pieces(side: Encoded, pieces: Sequence[str]) -> dict[str, tuple[range, int]]:
    """Return the pieces of words that occur once in a sentence, each with its word and its place."""
    counts = Counter(side.ids)
    return {
        pieces[side.ids[place]]: (word, place)
        for word in side.words
        for place in word
        if counts[side.ids[place]] == 1 and side.ids[place] < len(pieces) and pieces[side.ids[place]][-1:].isalnum()
    }
