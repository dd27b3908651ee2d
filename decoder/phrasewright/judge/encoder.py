"""Runs the judge's graph, in this process or on Triton."""

import logging
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phrasewright.engine.embedded import open_session
from phrasewright.errors import UnavailableError
from phrasewright.judge.folder import JUDGE_TOKENIZER
from phrasewright.judge.tokens import END, PADDING, START, Tokenizer
from phrasewright.search.protocol import Floats
from phrasewright.text.edits import Span

log = logging.getLogger("phrasewright")

Run = Callable[[NDArray[np.int64]], Sequence[Floats]]  # from token numbers to token states and their means

_WINDOW = 126  # tokens; a longer text is read in parts
_TOKENS_AT_ONCE = 768
_TRITON_SECONDS = 30.0


class Reading(NamedTuple):
    """What the encoder makes of one text. All vectors have unit length."""

    tokens: Floats
    spans: list[Span]  # of the tokens, in the text
    mean: Floats


class Encoder:
    def __init__(self, folder: Path, name: str, triton: str | None, threads: int) -> None:
        self._tokenizer = Tokenizer((folder / JUDGE_TOKENIZER).read_bytes())
        on_triton = _on_triton(triton, name) if triton else None
        self._run = on_triton or _embedded(folder / "models" / name / "1" / "model.onnx", threads)

    def read(self, texts: Sequence[str]) -> list[Reading]:
        tokenized = {text: self._tokenizer.tokens(text) for text in texts}
        windows = {text: _windows(each.ids) for text, each in tokenized.items()}
        states = self._states({window for several in windows.values() for window in several})
        readings = {}
        for text, several in windows.items():
            tokens, mean = states[several[0]]
            if len(several) > 1:
                tokens = np.concatenate([states[window][0] for window in several])
                mean = np.sum([states[window][1] * len(window) for window in several], axis=0)
                mean = mean / np.linalg.norm(mean)
            readings[text] = Reading(tokens, tokenized[text].spans, mean)
        return [readings[text] for text in texts]

    def _states(self, windows: set[tuple[int, ...]]) -> dict[tuple[int, ...], tuple[Floats, Floats]]:
        """Texts of like length run together."""
        waiting = sorted(windows, key=len)
        states = {}
        while waiting:
            length = len(waiting[-1]) + 2
            batch = [each for each in waiting[-max(_TOKENS_AT_ONCE // length, 1) :] if len(each) + 2 >= 0.8 * length]
            del waiting[-len(batch) :]
            ids = np.full((len(batch), length), PADDING, np.int64)
            for row, window in enumerate(batch):
                ids[row, : len(window) + 2] = START, *window, END
            for window, tokens, mean in zip(batch, *self._run(ids), strict=True):
                states[window] = tokens[1 : len(window) + 1], mean
        return states


def _windows(ids: list[int]) -> list[tuple[int, ...]]:
    size = math.ceil(len(ids) / math.ceil(len(ids) / _WINDOW)) if ids else 1
    return [tuple(ids[start : start + size]) for start in range(0, max(len(ids), 1), size)]


def _embedded(graph: Path, threads: int) -> Run:
    session = open_session(graph, threads)
    return lambda ids: session.run(["tokens", "mean"], {"ids": ids})


def _on_triton(address: str, name: str) -> Run | None:
    """Return None if the server does not hold this judge."""
    import tritonclient.grpc as triton  # slow to import
    from tritonclient.utils import InferenceServerException

    client = triton.InferenceServerClient(address)

    def run(ids: NDArray[np.int64]) -> Sequence[Floats]:
        given = triton.InferInput("ids", list(ids.shape), "INT64")
        given.set_data_from_numpy(ids)
        try:
            result = client.infer(name, [given], client_timeout=_TRITON_SECONDS)
        except InferenceServerException as error:
            raise UnavailableError(f"Triton at {address} did not run the judge: {error.message()}") from error
        return result.as_numpy("tokens"), result.as_numpy("mean")

    try:
        if client.is_model_ready(name, client_timeout=_TRITON_SECONDS):
            return run
    except InferenceServerException as error:
        raise UnavailableError(f"Triton at {address} is unavailable: {error.message()}") from error
    log.info("Triton at %s does not hold %s, so the judge runs in this process", address, name)
    return None
