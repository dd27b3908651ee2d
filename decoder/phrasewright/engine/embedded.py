"""The model protocol on ONNX Runtime, in this process, on the CPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phrasewright.bundle import MANIFEST_NAME, Bundle
from phrasewright.engine.caches import SourceMemory, TokenPool
from phrasewright.engine.feeds import STEP_OUTPUTS, encoder_feeds, row_feeds
from phrasewright.errors import ModelError
from phrasewright.search.protocol import Batching, Floats, StepReply, StepRequest


def load_graph(
    bundle: Bundle, graph: str, threads: int = 1, provider: str = "CPUExecutionProvider", operators: str | None = None
) -> Any:
    return open_session(bundle.folder / graph, threads, provider, operators)


def open_session(
    graph: Path, threads: int, provider: str = "CPUExecutionProvider", operators: str | None = None
) -> Any:
    import onnxruntime  # slow to import, and a check needs no model

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Shapes change every step, so remembered allocation patterns would only pile up.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    try:
        if operators:
            options.register_custom_ops_library(operators)
        session = onnxruntime.InferenceSession(str(graph), options, [provider], enable_fallback=0)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"cannot load {graph}: {' '.join(str(error).split())}") from error
    # ONNX Runtime only warns when it cannot start a provider, and goes on with the CPU.
    if session.get_providers()[0] != provider:
        raise ModelError(
            f"{provider} did not start: it needs a GPU, its driver, CUDA and cuDNN; see docs/guides/gpus.md"
        )
    return session


def edited_manifest(bundle: Bundle) -> ModelError:
    return ModelError(f"damaged bundle: {bundle.folder / MANIFEST_NAME} was edited: it does not fit the graphs")


class EmbeddedEngine:
    """Several threads may each run a batch on one engine; they share its weights."""

    def __init__(self, bundle: Bundle, threads: int = 1) -> None:
        self.manifest = bundle.manifest
        self.batching = Batching.padded(bundle.manifest.precision)
        graphs = bundle.manifest.graphs
        self.encoder = load_graph(bundle, graphs.encoder, threads)
        self.step = load_graph(bundle, graphs.step_in_place, threads)
        self._empty = load_graph(bundle, graphs.empty)
        self._check_manifest(bundle)

    def _check_manifest(self, bundle: Bundle) -> None:
        manifest, shape = self.manifest, self.manifest.shape
        keys = [port for port in self.step.get_inputs() if port.name.startswith("memory_keys.")]
        found = (
            len(keys),
            *keys[0].shape[1:3],
            "16" in keys[0].type,
            any(port.name == "states" for port in self._empty.get_inputs()),
        )
        if found != (
            shape.layers,
            shape.heads,
            shape.head_size,
            manifest.precision == "float16",
            manifest.empty_model_takes_states,
        ):
            raise edited_manifest(bundle)

    def check(self) -> None:
        """Once loaded, it is always there."""

    def close(self) -> None:
        """The sessions go with this object."""

    def open(self) -> "EmbeddedDecoding":
        return EmbeddedDecoding(self)

    def encode(self, sources: Sequence[Sequence[int]]) -> tuple[NDArray[Any], NDArray[Any], Floats]:
        feeds = encoder_feeds(sources)
        states, keys, values = self.encoder.run(["states", "memory_keys", "memory_values"], feeds)
        if self.manifest.empty_model_takes_states:
            feeds["states"] = states
        return keys, values, self._empty.run(["empty"], feeds)[0]


class EmbeddedDecoding:
    def __init__(self, engine: EmbeddedEngine) -> None:
        self._engine = engine
        dtype = engine.manifest.cache_type
        self._memory = SourceMemory(engine.manifest.shape, dtype)
        self._pool = TokenPool(engine.manifest.shape, dtype)

    def step(self, request: StepRequest) -> StepReply:
        memory, empty = self._memory, None
        memory.keep(request.kept)
        if request.joining:
            keys, values, empty = self._engine.encode(request.joining)
            memory.add([len(ids) for ids in request.joining], keys, values)
        feeds = row_feeds(request, np.array(memory.slots, np.int64), memory.lengths)
        feeds |= memory.feeds() | self._pool.feeds(request)
        tokens, scores, wanted_scores, attention, fresh = self._engine.step.run([*STEP_OUTPUTS, "fresh"], feeds)
        self._pool.append(request, fresh)
        return StepReply(tokens, scores, wanted_scores, attention, empty)

    def close(self) -> None:
        """The caches are ordinary arrays and go with this object."""
