"""Scores over a whole test set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import sacrebleu

from phrasewright.evaluation.constraints import (
    TAG,
    placeholders_kept,
    tag_placement,
    tags_intact,
    term_use,
    without_tags,
)
from phrasewright.language.codes import base_language
from phrasewright_client.segments import Segment

_RESAMPLES = 1000

Link = tuple[int, int]


@dataclass(frozen=True)
class Share:
    count: int
    of: int

    def __str__(self) -> str:
        return f"{self.count} of {self.of} ({self.count / self.of:.1%})"


def _bleu(language: str) -> sacrebleu.BLEU:
    """sacreBLEU's defaults, except that Japanese and Korean are cut into characters, which needs no dictionary."""
    tokenizer = {"zh": "zh", "ja": "char", "ko": "char", "th": "char"}.get(base_language(language), "13a")
    return sacrebleu.BLEU(tokenize=tokenizer, force=True)


def bleu(outputs: Sequence[str], references: Sequence[str], language: str) -> float:
    return float(_bleu(language).corpus_score(outputs, [references]).score)


def tags_as_tokens(texts: Iterable[str]) -> list[str]:
    """Each tag becomes one word. Attributes are left out, since references often number their tags by position."""
    return [TAG.sub(lambda tag: f" TAG{'END' * len(tag[1])}{tag[2].encode().hex()} ", text) for text in texts]


def plain(segments: Sequence[Segment], texts: Sequence[str]) -> list[str]:
    return [text if s.markup == "text" else without_tags(text) for s, text in zip(segments, texts, strict=True)]


def score(
    segments: Sequence[Segment], references: Sequence[str], outputs: Sequence[str], language: str
) -> dict[str, float | Share]:
    """A measure for which the set has nothing to judge is left out."""
    plain_references, plain_outputs = plain(segments, references), plain(segments, outputs)
    scores: dict[str, float | Share] = {
        "bleu": bleu(plain_outputs, plain_references, language),
        "chrf": sacrebleu.corpus_chrf(plain_outputs, [plain_references]).score,
    }
    rows = list(zip(segments, references, outputs, strict=True))
    tagged = [row for row in rows if row[0].markup != "text"]
    if any(TAG.search(reference) for _, reference, _ in tagged):
        scores["bleu_with_tags"] = bleu(tags_as_tokens(outputs), tags_as_tokens(references), language)
    sources = plain(segments, [segment.text for segment in segments])
    terms = [
        verdict
        for segment, source, reference, output in zip(segments, sources, plain_references, plain_outputs, strict=True)
        for verdict in term_use(source, segment.terms, reference, output)
    ]
    verdicts = {
        "tags_intact": [tags_intact(segment.text, output) for segment, _, output in tagged],
        "tags_placed": [verdict for _, reference, output in tagged for verdict in tag_placement(reference, output)],
        "terms_used": [term.used for term in terms],
        "terms_verbatim": [term.verbatim for term in terms],
        "terms_repeated": [term.repeated for term in terms],
        "placeholders_kept": [kept for segment, _, output in rows for kept in placeholders_kept(segment.text, output)],
    }
    return scores | {name: Share(sum(each), len(each)) for name, each in verdicts.items() if each}


def bleu_gain_interval(
    outputs: Sequence[str], baseline: Sequence[str], references: Sequence[str], language: str
) -> tuple[float, float]:
    """Return the 95% interval of the difference in BLEU, by paired bootstrap resampling (Koehn 2004)."""
    metric, size = _bleu(language), len(references)
    metric.effective_order = True  # keeps the scoring of single lines quiet; only their counts are used
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)

    def resampled(texts: Sequence[str]) -> list[float]:
        lines = [metric.sentence_score(text, [reference]) for text, reference in zip(texts, references, strict=True)]
        sums = draws @ np.array([[line.sys_len, line.ref_len, *line.counts, *line.totals] for line in lines])
        return [sacrebleu.BLEU.compute_bleu(row[2:6], row[6:], row[0], row[1], "exp").score for row in sums.tolist()]

    low, high = np.percentile(np.subtract(resampled(outputs), resampled(baseline)), [2.5, 97.5])
    return float(low), float(high)


def alignment_error_rate(found: Iterable[set[Link]], gold: Iterable[tuple[set[Link], set[Link]]]) -> float:
    """Return the error rate in percent, as Och and Ney (2000) define it.

    `gold` has each pair's sure links, and its possible ones.
    """
    right = total = 0
    for links, (sure, possible) in zip(found, gold, strict=True):
        right += len(links & sure) + len(links & (sure | possible))
        total += len(links) + len(sure)
    return 100 * (1 - right / total) if total else 0.0
