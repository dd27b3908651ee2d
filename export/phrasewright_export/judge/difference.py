"""The judge as it is shipped: its quantized difference from the published weights, and its small last network."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from phrasewright.search.protocol import Floats
from phrasewright_export.families.update import packed_difference, unpacked_difference
from phrasewright_export.judge.published import EMBEDDINGS, WEIGHTS_NAME

_STEP = 0.6  # of a difference's typical size
_EMBEDDING_STEP = 1.0
_MOST_ROWS = 60_000  # of the embeddings; those that changed least stay as they were published
_ROW_NUMBERS = "changed_rows"
_HEAD = "head."


@dataclass(frozen=True)
class Difference:
    tensors: dict[str, NDArray[Any]]
    languages: list[str]  # that it was tuned on

    @classmethod
    def between(cls, published: Path, tuned: dict[str, Floats], languages: list[str]) -> "Difference":
        tensors: dict[str, NDArray[Any]] = {}
        with safe_open(published / WEIGHTS_NAME, "np") as file:
            for name, weights in tuned.items():
                difference = weights - file.get_tensor(name)
                if name == EMBEDDINGS:
                    sizes = np.square(difference).sum(axis=1)
                    rows = np.sort(np.argsort(-sizes)[: min(_MOST_ROWS, np.count_nonzero(sizes))])
                    tensors[_ROW_NUMBERS] = rows.astype(np.int32)
                    tensors |= packed_difference(name, difference[rows], _EMBEDDING_STEP)
                elif weights.ndim == 2:
                    tensors |= packed_difference(name, difference, _STEP)
                else:
                    tensors[name] = weights
        return cls(tensors, languages)

    @classmethod
    def load(cls, path: Path) -> "Difference":
        with safe_open(path, "np") as file:
            return cls({name: file.get_tensor(name) for name in file.keys()}, file.metadata()["languages"].split())  # noqa: SIM118

    def save(self, path: Path) -> None:
        save_file(self.tensors, path, {"languages": " ".join(self.languages)})

    def with_head(self, head: dict[str, Floats]) -> "Difference":
        return replace(self, tensors=self.tensors | {_HEAD + name: tensor for name, tensor in head.items()})

    @property
    def head(self) -> dict[str, Floats]:
        return {name.removeprefix(_HEAD): tensor for name, tensor in self.tensors.items() if name.startswith(_HEAD)}

    def weight(self, published: Path, name: str) -> Floats:
        if name in self.tensors:
            return self.tensors[name]
        with safe_open(published / WEIGHTS_NAME, "np") as file:
            weights: Floats = file.get_tensor(name)
        rows = self.tensors[_ROW_NUMBERS] if name == EMBEDDINGS else slice(None)
        weights[rows] += unpacked_difference(name, self.tensors)
        return weights
