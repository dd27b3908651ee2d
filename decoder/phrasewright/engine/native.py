"""The model protocol on ONNX Runtime with our own operators, for int8 on the CPU. It pads nothing."""

import ctypes
import os
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

import numpy as np

from phrasewright.bundle import CHAINED_GRAPH, NATIVE_GRAPH, Bundle, native_twin
from phrasewright.engine.embedded import edited_manifest, load_graph
from phrasewright.engine.feeds import STEP_OUTPUTS, encoder_feeds
from phrasewright.engine.pools import END, OWN, Pool
from phrasewright.search.protocol import Batching, Floats, StepReply, StepRequest

_CANNOT_RUN = 0
_CHAINS_ARE_FASTEST = 1


def operator_library() -> str | None:
    """It is there if pip found a C compiler."""
    found = find_spec("phrasewright.engine._operators")
    return found.origin if found else None


@cache
def _processor_level() -> int:
    return int(ctypes.CDLL(operator_library()).processor_level())


def why_not_native(bundle: Bundle) -> str:
    if os.environ.get("PHRASEWRIGHT_NATIVE") == "0":
        return "PHRASEWRIGHT_NATIVE is 0"
    if bundle.manifest.precision != "int8":
        return f"the bundle is {bundle.manifest.precision}, and the native operators are for int8"
    if not operator_library():
        return "the native operators were not built; install GCC 12 or Clang, and then Phrasewright again"
    if _processor_level() == _CANNOT_RUN:
        return "this processor lacks AVX2"
    if native_twin(bundle.manifest.graphs.step) not in bundle.manifest.sha256:
        if bundle.manifest.shape.head_size % 16:
            return "the size of this model's heads is no multiple of 16"
        return "the bundle has no native graphs; `phrasewright export` builds it anew"
    return ""


def lacks_fastest_graphs(bundle: Bundle) -> bool:
    return _processor_level() == _CHAINS_ARE_FASTEST and graph_name(bundle) != CHAINED_GRAPH


def graph_name(bundle: Bundle) -> str:
    """Return the faster of the two kinds of native graph, on this processor."""
    has_chained = native_twin(bundle.manifest.graphs.step, CHAINED_GRAPH) in bundle.manifest.sha256
    return CHAINED_GRAPH if has_chained and _processor_level() == _CHAINS_ARE_FASTEST else NATIVE_GRAPH


class NativeEngine:
    """Several threads may each run a batch on one engine; they share its weights."""

    batching = Batching(tokens=2000, pads=False)

    def __init__(self, bundle: Bundle) -> None:
        self.manifest, graphs = bundle.manifest, bundle.manifest.graphs
        self.encoder, self.step = (
            load_graph(bundle, native_twin(graph, graph_name(bundle)), operators=operator_library())
            for graph in (graphs.encoder, graphs.step)
        )
        self.empty = load_graph(bundle, graphs.empty)
        (caches, _, size), *_ = (port.shape for port in self.step.get_inputs() if port.name == "target_pool")
        takes_states = any(port.name == "states" for port in self.empty.get_inputs())
        if (caches, 0, size) != Pool(
            self.manifest.shape
        ).entries.shape or takes_states != self.manifest.empty_model_takes_states:
            raise edited_manifest(bundle)

    def check(self) -> None:
        """Once loaded, it is always there."""

    def close(self) -> None:
        """The sessions go with this object."""

    def open(self) -> "NativeDecoding":
        return NativeDecoding(self)


class NativeDecoding:
    def __init__(self, engine: NativeEngine) -> None:
        self._engine = engine
        self._source, self._target = Pool(engine.manifest.shape), Pool(engine.manifest.shape)

    def step(self, request: StepRequest) -> StepReply:
        source, target, rows = self._source, self._target, np.arange(len(request.tokens))
        if len(request.kept) != len(source.lists) or list(request.kept) != sorted(request.kept):
            source.lists = source.lists[list(request.kept)]
        empty = self._encode(request.joining) if request.joining else None
        ancestry = np.full((len(rows), request.positions.max() + 1), END)
        running, shared = request.positions > 0, min(ancestry.shape[1], target.lists.shape[1])
        ancestry[running, :shared] = target.lists[request.parents[running], :shared]
        ancestry[rows, request.positions] = OWN
        feeds = {
            "tokens": request.tokens,
            "positions": request.positions,
            "wanted": request.wanted,
            "top": np.array([request.top], np.int64),
            "sentences": np.repeat(np.arange(len(source.lists)), request.row_counts),
            "source_pool": source.entries,
            "source_lists": source.lists,
            "target_pool": target.entries,
            "target_lists": ancestry,
        }
        tokens, scores, wanted_scores, attention, fresh = self._engine.step.run([*STEP_OUTPUTS, "fresh"], feeds)
        target.lists = ancestry
        places = ancestry[rows, request.positions] = target.take(len(rows))
        target.entries[:, places] = fresh
        return StepReply(tokens, scores, wanted_scores, attention, empty)

    def close(self) -> None:
        """The caches are ordinary arrays and go with this object."""

    def _encode(self, sources: Sequence[Sequence[int]]) -> Floats:
        engine, pool, padded = self._engine, self._source, encoder_feeds(sources)
        is_token = padded["mask"] > 0
        sentences, positions = (np.ascontiguousarray(each) for each in is_token.nonzero())
        lists = np.full(is_token.shape, END)
        lists[is_token] = np.arange(len(positions))
        feeds = {"ids": padded["ids"][is_token], "sentences": sentences, "positions": positions, "lists": lists}
        states, keys, values = engine.encoder.run(["states", "memory_keys", "memory_values"], feeds)
        places = lists[is_token] = pool.take(len(positions))
        pool.entries[0::2, places], pool.entries[1::2, places] = keys, values
        pool.add_lists(lists)
        if engine.manifest.empty_model_takes_states:
            padded["states"] = np.zeros((*is_token.shape, states.shape[1]), np.float32)
            padded["states"][is_token] = states
        empty: Floats = engine.empty.run(["empty"], padded)[0]
        return empty
