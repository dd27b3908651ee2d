"""Fits the chance that a translation is close to a professional's, on text that the model was not trained on."""

import logging
from contextlib import closing
from pathlib import Path

import numpy as np
from sacrebleu.metrics.chrf import CHRF
from tqdm import tqdm

from phrasewright.bundle import Bundle
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus
from phrasewright.language.codes import base_language
from phrasewright.machine import Precision
from phrasewright.running.fitting import CLOSE, LEAST_OF_EACH, logistic_weights
from phrasewright.running.journey import Leg, with_evidence
from phrasewright.running.models.pipeline import Pipeline
from phrasewright.running.scheduling.driver import drive
from phrasewright_client.request import Request
from phrasewright_client.segments import Segment
from phrasewright_export.families.calibration import Calibration
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.graphs.writer import write_bundle

log = logging.getLogger("phrasewright")

_LONGEST_SIDE = 400


def fit_confidence(
    checkpoint: Checkpoint, calibration: Calibration, corpus: Corpus, scratch: Path, count: int, precision: Precision
) -> Calibration:
    """With too few examples of either kind, the calibration gives no confidence for that language."""
    write_bundle(scratch / "judged", "draft", checkpoint, calibration, precision)
    rows, is_close, score = [], [], CHRF().sentence_score
    with closing(Pipeline(Bundle.open(scratch / "judged"), EmbeddedEngine)) as pipeline:
        request, pairs = Request(corpus.target, corpus.source, syntax="interface"), corpus.sample(count, _LONGEST_SIDE)
        futures = [drive(with_evidence(Segment(source), Leg(pipeline, request)), pipeline) for source, _ in pairs]
        for (_, reference), future in zip(pairs, tqdm(futures, "Translating", disable=None, leave=False), strict=True):
            if not isinstance(future.exception(), InputError) and (judged := future.result())[1]:
                rows.append(judged[1])
                is_close.append(score(judged[0].text, [reference]).score >= CLOSE)
    language, weights = base_language(corpus.target), dict(calibration.confidence)
    weights.pop(language, None)
    if min(sum(is_close), len(is_close) - sum(is_close)) < LEAST_OF_EACH:
        message = "warning: no confidence is fitted: %d of %d translations are close, and %d of each kind are needed"
        log.warning(message, sum(is_close), len(is_close), LEAST_OF_EACH)
    else:
        weights[language] = logistic_weights(np.array(rows), is_close)
    return calibration.model_copy(update={"confidence": weights})
