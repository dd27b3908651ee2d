"""Confidence for a model that brings none: fitted on what the project's people have translated, or else a rank."""

import json
import logging
import math
import random
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sacrebleu.metrics.chrf import CHRF

from phrasewright.files.formats.document import Unit
from phrasewright.files.output import open_output
from phrasewright.jobs.batch.journal import digest
from phrasewright.jobs.route import Route
from phrasewright.running.confidence import confidence
from phrasewright.running.fitting import CLOSE, LEAST_OF_EACH, logistic_weights
from phrasewright.running.models.pipeline import outcome
from phrasewright.running.repeats import Submit
from phrasewright_client.segments import Segment, Translation

log = logging.getLogger("phrasewright")

_LEAST_PAIRS = 200
_MOST_PAIRS = 600
_LONGEST_SOURCE = 300
NO_PROBABILITY = "its confidence only ranks strings by the model's score, and is no probability"


def with_confidence(route: Route, by_people: Sequence[Unit], cache: Path) -> tuple[Route, bool]:
    """Also whether that is a probability. `cache` is a folder of the project's own."""
    if route.has_confidence:
        return route, True
    weights = _weights(route, by_people, cache / f"confidence-{digest(route.identity.encode())}.json")
    if not weights:
        reason = f"it takes {_LEAST_PAIRS} translations by people, and the model must come close to {LEAST_OF_EACH}"
        log.warning("warning: %s: %s; to fit one, %s", route.to, NO_PROBABILITY, reason)
    return replace(route, submit=partial(_submit, route.submit, weights)), bool(weights)


def _weights(route: Route, by_people: Sequence[Unit], path: Path) -> list[float]:
    """They are fitted anew when the number of pairs has doubled."""
    units = {unit.segment.text: unit for unit in by_people if len(unit.segment.text) <= _LONGEST_SOURCE}
    count = min(len(units), _MOST_PAIRS)
    if count < _LEAST_PAIRS or route.without_drafts is None:
        return []
    try:
        stored = json.loads(path.read_bytes())
        if count < 2 * stored["pairs"]:
            return [float(weight) for weight in stored["weights"]]
    except (OSError, ValueError, KeyError, TypeError):
        pass  # it is only a cache
    log.info("Fitting confidence for %s on %d of the project's translations", route.to, count)
    weights = _fitted(route.without_drafts, random.Random(0).sample([units[text] for text in sorted(units)], count))
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_output(path) as file:
        file.write(json.dumps({"pairs": count, "weights": weights}).encode())
    return weights


def _fitted(submit: Submit, units: Sequence[Unit]) -> list[float]:
    """No memory is shown to the model here, since it holds the answers."""
    segments = [replace(unit.with_count or unit.segment, syntax=unit.segment.syntax or unit.syntax) for unit in units]
    futures = [submit(segment) for segment in segments]
    rows = []
    is_close = []
    scorer = CHRF()
    for unit, future in zip(units, futures, strict=True):
        result = outcome(future)
        if isinstance(result, Translation):
            rows.append(_evidence(unit.segment.text, result))
            is_close.append(scorer.sentence_score(result.text, [unit.existing or ""]).score >= CLOSE)
    if min(is_close.count(True), is_close.count(False)) < LEAST_OF_EACH:
        return []
    return logistic_weights(np.array(rows), is_close)


def _evidence(source: str, translation: Translation) -> list[float]:
    """Only what a result shows, so that a server's will do. The first number is the constant."""
    cost = max(-translation.score, 0.0)
    words = max(len(source.split()), 1)
    omitted = sum(link.kind == "omission" for link in translation.alignment)
    inserted = sum(link.kind == "insertion" for link in translation.alignment)
    return [
        1.0,
        math.log(cost + 0.05),
        math.sqrt(cost / words),
        math.log(words),
        math.log((len(translation.text) + 1) / (len(source) + 1)),
        omitted / words,
        inserted / words,
        float(translation.text == source),
    ]


def _submit(submit: Submit, weights: Sequence[float], segment: Segment) -> Future[Translation]:
    judged: Future[Translation] = Future()

    def judge(done: Future[Translation]) -> None:
        if error := done.exception():
            judged.set_exception(error)
        else:
            judged.set_result(_judged(segment.text, done.result(), weights))

    submit(segment).add_done_callback(judge)
    return judged


def _judged(source: str, translation: Translation, weights: Sequence[float]) -> Translation:
    if translation.is_drafted:
        return translation
    if translation.confidence is not None:
        return translation  # a check has shown it to be wrong
    if weights:
        return replace(translation, confidence=confidence(_evidence(source, translation), weights))
    # The end of the text counts as one more word.
    return replace(translation, confidence=math.exp(min(translation.score, 0) / (len(source.split()) + 1)))
