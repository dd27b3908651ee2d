"""Trains for a given time, on every core. The workers share the weights and never wait for each other."""

import logging
import multiprocessing
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save

from phrasewright.errors import ModelError
from phrasewright.storage import replacing
from phrasewright_export.training.software.batches import Batches
from phrasewright_export.training.software.mixture import Lesson
from phrasewright_export.training.software.packed_t5 import PackedT5, Tokens
from phrasewright_export.training.software.whitened_adam import WhitenedAdam, Whitening, measure_inputs

log = logging.getLogger("phrasewright")

_RATE, _OTHER_RATE, _WARMUP = 0.0022, 0.0008, 12
_STEADY = 0.2  # the share of the time before the rate begins to fall
_SHARE = 1500  # lessons that a worker takes at a time
_SAVE_SECONDS = 480


class Fit:
    """`state` is saved now and then, and a run that finds it goes on from there."""

    def __init__(
        self, model: PackedT5, batches: Batches, lessons: Sequence[Lesson], minutes: float, pace: float, state: Path
    ) -> None:
        self._pace = pace
        self._model, self._batches, self._lessons, self._state = model, batches, lessons, state
        self._seconds, self._spent = 60 * minutes, 0.0
        self._context = multiprocessing.get_context("fork")
        self._taken = self._context.Value("q", 0)
        self._learned = {name: tensor for name, tensor in model.weights.items() if tensor.requires_grad}

    def run(self, workers: int, validation: dict[str, list[list[Tokens]]]) -> None:
        sample = [batch for _, batch in self._batches.of(self._lessons[:400], random.Random(0))]
        whitenings = measure_inputs(self._model, sample)
        self._resume()
        for tensor in self._learned.values():
            tensor.share_memory_()  # type: ignore[no-untyped-call]
        self._start = time.monotonic() - self._spent
        processes = [self._context.Process(target=self._work, args=[whitenings], daemon=True) for _ in range(workers)]
        for process in processes:
            process.start()
        while running := [process for process in processes if process.exitcode is None]:
            running[0].join(_SAVE_SECONDS)
            if any(process.exitcode for process in processes):
                raise ModelError(f"a worker failed; the same command goes on from {self._state}")
            self._save()
            losses = {
                name: round(sum(map(self._model.loss, each)) / sum(len(t) for batch in each for _, t in batch), 3)
                for name, each in validation.items()
            }
            log.info(
                "%.0f%% of the time, %d lessons, held-out loss %s", 100 * self._progress(), self._taken.value, losses
            )

    def _progress(self) -> float:
        return (time.monotonic() - self._start) / self._seconds

    def _work(self, whitenings: dict[str, Whitening]) -> None:
        optimizer, steps = WhitenedAdam(self._learned, whitenings), 0
        while self._progress() < 1:
            with self._taken.get_lock():
                first, self._taken.value = self._taken.value, self._taken.value + _SHARE
            lessons = [self._lessons[index % len(self._lessons)] for index in range(first, first + _SHARE)]
            for _, batch in self._batches.of(lessons, random.Random(first)):
                self._model.loss(batch, scale=1e-3)
                steps += 1
                if (share := min(steps / _WARMUP, 1, (1 - self._progress()) / (1 - _STEADY))) <= 0:
                    return
                optimizer.step(_RATE * self._pace * share, _OTHER_RATE * self._pace * share)

    def _save(self) -> None:
        progress = {"seconds": str(time.monotonic() - self._start), "lessons": str(self._taken.value)}
        with replacing(self._state) as file:
            file.write(save({name: tensor.detach().clone() for name, tensor in self._learned.items()}, progress))

    def _resume(self) -> None:
        if self._state.exists():
            with safe_open(self._state, "pt") as file, torch.no_grad():
                self._spent, self._taken.value = float(file.metadata()["seconds"]), int(file.metadata()["lessons"])
                for name, tensor in self._learned.items():
                    tensor.copy_(file.get_tensor(name))
