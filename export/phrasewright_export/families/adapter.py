"""An adapter teaches a checkpoint's decoder to plan. It is merged into a second step graph, beside the plain one."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from phrasewright.bundle import Planner
from phrasewright_export.families.weights import Attention, Checkpoint, FeedForward, Layer, Linear
from phrasewright_export.shipped import FOLDER

FORMAT_VERSION = 1
SUFFIX = ".adapter.safetensors"

Block = TypeVar("Block", Attention, FeedForward)


@dataclass(frozen=True)
class Adapter:
    """`tensors` holds the code tokens' `embeddings` and `outputs`, and `LAYER.BLOCK.PART.down` and `.up`."""

    checkpoint_digest: str
    planner: Planner
    tensors: dict[str, NDArray[Any]]

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name in sorted(self.tensors):
            digest.update(name.encode() + self.tensors[name].tobytes())
        return digest.hexdigest()

    def save(self, path: Path) -> None:
        metadata = {
            "format_version": str(FORMAT_VERSION),
            "checkpoint_digest": self.checkpoint_digest,
            "planner": self.planner.model_dump_json(),
        }
        save_file({name: tensor.astype(np.float16, order="C") for name, tensor in self.tensors.items()}, path, metadata)

    @classmethod
    def load(cls, path: Path) -> "Adapter":
        with safe_open(path, "np") as file:
            metadata = file.metadata()
            tensors = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        return cls(metadata["checkpoint_digest"], Planner.model_validate_json(metadata["planner"]), tensors)

    def merged_into(self, checkpoint: Checkpoint) -> Checkpoint:
        codes = [token for tokens in self.planner.codes for token in tokens]
        embedding, output = checkpoint.decoder.embedding.copy(), checkpoint.output.matrix.copy()
        embedding[[*codes, self.planner.end_id]] = self.tensors["embeddings"]
        output[:, codes] = self.tensors["outputs"].T
        layers = [
            Layer(
                self._updated(layer.self_attention, f"{index}.self_attention"),
                layer.cross_attention and self._updated(layer.cross_attention, f"{index}.cross_attention"),
                self._updated(layer.feed_forward, f"{index}.feed_forward"),
            )
            for index, layer in enumerate(checkpoint.decoder.layers)
        ]
        decoder = replace(checkpoint.decoder, embedding=embedding, layers=layers)
        return replace(checkpoint, decoder=decoder, output=Linear(output))

    def _updated(self, block: Block, place: str) -> Block:
        changes: dict[str, Any] = {
            part: replace(linear, matrix=linear.matrix + down @ self.tensors[f"{place}.{part}.up"])
            for part, linear in vars(block).items()
            if (down := self.tensors.get(f"{place}.{part}.down")) is not None
        }
        return replace(block, **changes)


def shipped_adapter(checkpoint: Checkpoint) -> Adapter | None:
    adapters = map(Adapter.load, FOLDER.glob(f"*{SUFFIX}"))
    return next((adapter for adapter in adapters if adapter.checkpoint_digest == checkpoint.digest), None)
