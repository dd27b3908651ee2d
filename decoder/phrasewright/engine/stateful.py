"""The model protocol on ONNX Runtime with the step graph that Triton runs, its state kept on the device."""

from typing import Any

import numpy as np
from onnxruntime import OrtValue

from phrasewright.bundle import Bundle
from phrasewright.engine.embedded import load_graph
from phrasewright.engine.feeds import STEP_OUTPUTS, Feeds, StatefulFeeds, encoder_feeds, no_joining_memory
from phrasewright.search.protocol import Batching, StepReply, StepRequest

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class StatefulEngine:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.manifest = bundle.manifest
        self.device = device
        self.batching = Batching.padded(bundle.manifest.precision)
        graphs = bundle.manifest.graphs
        self.encoder, self.step, self.empty = (
            load_graph(bundle, graph, provider=_PROVIDERS[device])
            for graph in (graphs.encoder, graphs.step, graphs.empty)
        )

    def check(self) -> None:
        """Once loaded, it is always there."""

    def close(self) -> None:
        """The sessions go with this object."""

    def open(self) -> "StatefulDecoding":
        return StatefulDecoding(self)


class StatefulDecoding:
    def __init__(self, engine: StatefulEngine) -> None:
        self._engine = engine
        self._feeds = StatefulFeeds()
        self._no_memory = no_joining_memory(engine.manifest)
        dtype = engine.manifest.cache_type
        # As on Triton, the first step sees zeros, with 1 for every free dimension.
        self._state = {
            port.name: OrtValue.ortvalue_from_numpy(
                np.zeros([size if isinstance(size, int) else 1 for size in port.shape], dtype), engine.device
            )
            for port in engine.step.get_inputs()
            if port.name.startswith("past.")
        }

    def step(self, request: StepRequest) -> StepReply:
        engine, feeds, resident, empty = self._engine, self._feeds.advance(request), dict(self._state), None
        if request.joining:
            sources = encoder_feeds(request.joining)
            _, encoded = self._run(engine.encoder, sources, {}, [], ["states", "memory_keys", "memory_values"])
            states = {"states": encoded.pop("states")}
            (empty,), _ = self._run(
                engine.empty, sources, states if engine.manifest.empty_model_takes_states else {}, ["empty"], []
            )
            resident |= encoded
        else:
            feeds |= self._no_memory
        presents = [name.replace("past.", "present.") for name in self._state]
        (tokens, scores, wanted_scores, attention), state = self._run(
            engine.step, feeds, resident, STEP_OUTPUTS, presents
        )
        self._state = dict(zip(self._state, state.values(), strict=True))
        return StepReply(tokens, scores, wanted_scores, attention, empty)

    def close(self) -> None:
        self._state = {}

    def _run(
        self, session: Any, feeds: Feeds, resident: dict[str, Any], to_host: list[str], to_device: list[str]
    ) -> tuple[list[Any], dict[str, Any]]:
        binding = session.io_binding()
        for name, array in feeds.items():
            binding.bind_cpu_input(name, array)
        for name, value in resident.items():
            binding.bind_ortvalue_input(name, value)
        for name in to_host:
            binding.bind_output(name, "cpu")
        for name in to_device:
            binding.bind_output(name, self._engine.device)
        session.run_with_iobinding(binding)
        outputs = binding.get_outputs()
        arrays = [value.numpy().copy() for value in outputs[: len(to_host)]]
        return arrays, dict(zip(to_device, outputs[len(to_host) :], strict=True))
