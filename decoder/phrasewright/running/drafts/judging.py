"""Tells a translation from another string's text, by what the model thought of its tokens."""

from collections.abc import Sequence

# Measured for the default model on software/dev.
_USUAL_COST = 1.5  # of a translator's token, at most
_ALLOWANCE = 6.0  # for the whole text, so that a short label may be a word that the model never thought of
_CHRF_PER_DOUBT = 40.0
_ENOUGH_CHRF = 40.0


def _doubt(scores: Sequence[float]) -> float:
    if not scores:
        return 0.5  # the model would only have copied the source
    return (-sum(scores) - _ALLOWANCE) / len(scores) - _USUAL_COST


def is_likely(scores: Sequence[float]) -> bool:
    return _doubt(scores) <= 0


def is_unrelated(scores: Sequence[float], draft: str, own: str) -> bool:
    """The less the model expected a draft, the more it must have in common with the model's `own` translation."""
    from sacrebleu.metrics.chrf import CHRF  # slow to import

    in_common: float = CHRF(lowercase=True).sentence_score(draft, [own]).score
    return in_common < min(_CHRF_PER_DOUBT * _doubt(scores), _ENOUGH_CHRF)
