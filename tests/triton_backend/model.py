"""Stands in for Triton's onnxruntime backend, which the pip build of the server lacks. It runs on the python backend.

That backend hands every step the initial state and stores none, so the state is held here. Slots, expiry, ensembles
and their errors are the real server's.
"""

import json
import time
from pathlib import Path

import onnxruntime
import triton_python_backend_utils as pb


class TritonPythonModel:
    def initialize(self, arguments):
        config = json.loads(arguments["model_config"])
        options = onnxruntime.SessionOptions()
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        graph = Path(arguments["model_repository"], arguments["model_version"], "model.onnx")
        self.session = onnxruntime.InferenceSession(str(graph), options)
        self.outputs = [port["name"] for port in config["output"]]
        batching = config.get("sequence_batching", {})
        # Like the real backend, pair states by their sorted names.
        self.state_inputs = sorted(state["input_name"] for state in batching.get("state", []))
        self.state_outputs = sorted(state["output_name"] for state in batching.get("state", []))
        self.idle_seconds = int(batching.get("max_sequence_idle_microseconds", 0)) / 1e6
        self.held = {}

    def execute(self, requests):
        responses = []
        for request in requests:
            try:
                responses.append(pb.InferenceResponse(self.run(request)))
            except Exception as error:
                responses.append(pb.InferenceResponse([], pb.TritonError(str(error))))
        now = time.monotonic()
        self.held = {key: entry for key, entry in self.held.items() if now - entry[0] < self.idle_seconds + 60}
        return responses

    def run(self, request):
        feeds = {tensor.name(): tensor.as_numpy() for tensor in request.inputs()}
        sequence, flags = request.correlation_id(), request.flags()
        if self.state_inputs and not flags & pb.TRITONSERVER_REQUEST_FLAG_SEQUENCE_START:
            feeds |= self.held[sequence][1]
        self.held.pop(sequence, None)
        arrays = self.session.run(self.outputs + self.state_outputs, feeds)
        if self.state_inputs and not flags & pb.TRITONSERVER_REQUEST_FLAG_SEQUENCE_END:
            state = dict(zip(self.state_inputs, arrays[len(self.outputs) :], strict=True))
            self.held[sequence] = (time.monotonic(), state)
        return [pb.Tensor(name, array) for name, array in zip(self.outputs, arrays, strict=False)]
