"""The figures from which the judge's last network decides. Training and use must compute them alike."""

import math

import numpy as np

from phrasewright.judge.encoder import Reading
from phrasewright.language.scripts import ascii_marks
from phrasewright.quality.prose import VALUE, Prose
from phrasewright.search.protocol import Floats

_UNCOVERED = (0.45, 0.6)  # cosines under which a token has no partner


def evidence(source: Prose, text: Prose, ours: Reading, theirs: Reading, length_ratio: float) -> list[float]:
    """Both have a token. `length_ratio` is what the text's language usually has."""
    cosines = ours.tokens @ theirs.tokens.T
    chosen, choosing = cosines.argmax(axis=1), cosines.argmax(axis=0)
    is_mutual = choosing[chosen] == np.arange(len(chosen))
    ratio = math.log(relative_length(source, text, length_ratio))
    ends = [ascii_marks(each.text.rstrip()[-1:]) for each in (source, text)]
    return [
        float(ours.mean @ theirs.mean),
        *_coverage(cosines.max(axis=1), source, ours),
        *_coverage(cosines.max(axis=0), text, theirs),
        float(is_mutual.mean()),
        float(is_mutual.sum() / len(choosing)),
        ratio,
        abs(ratio),
        math.log(len(choosing) / len(chosen)),
        math.log(source.size + 3),
        math.log(len(chosen)),
        float(source.text.count(VALUE) != text.text.count(VALUE)),
        float(ends[0] in ".?:…" and ends[1].isalnum()),
        float(ends[1] in ".?:…" and ends[0].isalnum()),
        float(ends[1] == ","),
    ]


def relative_length(source: Prose, text: Prose, length_ratio: float) -> float:
    return (text.size + 3) / (source.size * length_ratio + 3)


def _coverage(best: Floats, prose: Prose, reading: Reading) -> list[float]:
    """Say how well one side's tokens find partners. A long token weighs more, and a mark weighs nearly nothing."""
    weights = np.array(
        [min(end - start, 6) if prose.text[start:end].isalnum() else 0.1 for start, end in reading.spans], float
    )
    weights /= weights.sum()
    heavy = np.sort(best[weights >= weights.max() / 2])
    half = (len(best) + 1) // 2
    return [
        float(best @ weights),
        float(heavy[0]),
        float(heavy[: len(heavy) // 3 + 1].mean()),
        float(best[:half].mean()),
        float(best[-half:].mean()),
        *(float((best < limit) @ weights) for limit in _UNCOVERED),
    ]
