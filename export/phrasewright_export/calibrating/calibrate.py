"""Learns a checkpoint's calibration from parallel text."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import regex

from phrasewright.alignment.aligner import MAX_TOKENS, encode_source, encode_target
from phrasewright.bundle import AlignmentHeads
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus
from phrasewright.text.read.words import word_tokens
from phrasewright.text.subwords import Subwords
from phrasewright_export.calibrating.empty_layer import fit_empty_layer
from phrasewright_export.calibrating.heads import choose_heads
from phrasewright_export.calibrating.inspection import inspect
from phrasewright_export.calibrating.spread import learn_spread
from phrasewright_export.families.calibration import Calibration, bare_calibration
from phrasewright_export.families.weights import Checkpoint

log = logging.getLogger("phrasewright")

_LEAST_PAIRS = 20
_LONGEST_SIDE = 400  # characters
_LONGEST_LEXICON = 20_000


def calibrate_on_corpus(
    checkpoint: Checkpoint,
    model: str,
    corpus: Corpus,
    scratch: Path,
    count: int,
    heads: AlignmentHeads | None = None,
    shipped_spread: str | None = None,
) -> Calibration:
    """`count` pairs are sampled. Given `heads` or a spread, only the rest is learned."""
    sample = corpus.sample(count, _LONGEST_SIDE)
    with inspect(checkpoint, corpus.source, corpus.target, scratch) as inspection:
        direction = inspection.direction
        pairs = [
            (encode_source(word_tokens(source), direction), encode_target(word_tokens(target), direction))
            for source, target in sample
        ]
        pairs = [pair for pair in pairs if all(side.words and len(side.ids) <= MAX_TOKENS for side in pair)]
        if len(pairs) < _LEAST_PAIRS:
            raise InputError(f"calibration needs {_LEAST_PAIRS} sentence pairs or more, and has {len(pairs)}")
        log.info("Calibrating %s on %d pairs", model, len(pairs))
        calibration = bare_calibration(checkpoint, heads or choose_heads(inspection, pairs, model))
        weights, bias = fit_empty_layer(inspection, calibration.heads, pairs)
    language, lexicons = direction.target_language, dict(calibration.lexicons)
    words = learn_lexicon((target for _, target in corpus), direction.target)
    if merged := list(dict.fromkeys([*words, *lexicons.get(language, [])])):
        lexicons[language] = merged
    spread = [] if shipped_spread else learn_spread(checkpoint, corpus.source, [text for text, _ in sample], scratch)
    learned = {"empty_weights": weights, "empty_bias": bias, "lexicons": lexicons}
    return calibration.model_copy(update=learned | {"spread": shipped_spread, "own_spread": spread})


def learn_lexicon(texts: Iterable[str], subwords: Subwords) -> list[str]:
    """Words that hold a letter which the vocabulary lacks, most frequent first. Rare letters are foreign."""
    lines, counts = 0, Counter[str]()
    for text in texts:
        lines += 1
        if not subwords.carries("".join(set(text) - {" "})):
            counts.update(word for word in regex.findall(r"\p{L}+", text) if not subwords.carries(word))
    letters = Counter(letter for word in counts for letter in word if not subwords.carries(letter))
    native = {letter for letter, count in letters.items() if count >= max(letters.total() / 10, lines / 10_000, 3)}
    words = (word for word, _ in counts.most_common() if not word.isupper())
    return [word for word in words if all(c in native or subwords.carries(c) for c in word)][:_LONGEST_LEXICON]
