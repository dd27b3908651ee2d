"""The model protocol on a Triton server. A running batch is one sequence, and its caches are that sequence's state."""

import secrets
import threading
from contextlib import suppress

import numpy as np
import tritonclient.grpc as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from phrasewright.bundle import Manifest
from phrasewright.engine.feeds import STEP_OUTPUTS, Feeds, StatefulFeeds, encoder_feeds, no_joining_memory
from phrasewright.engine.trace_context import TRACEPARENT
from phrasewright.errors import ModelError, UnavailableError
from phrasewright.search.protocol import Batching, StepReply, StepRequest

# Half of what the step model's configuration allows. Beyond that, Triton makes a sequence wait with no error.
MAX_SEQUENCES = 64

_STEP_SECONDS = 30.0
_QUERY_SECONDS = 2.0
_CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # Find a restarted server soon; gRPC's own back-off grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.use_local_subchannel_pool", 1),
]
_TRANSIENT_STATUSES = ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "NOT_FOUND")
# An expired sequence, or a model that is being loaded or stopped.
_TRANSIENT_MESSAGES = ("START flag", "unknown model", "not ready", "is not healthy", "is stopping")


class TritonEngine:
    def __init__(self, manifest: Manifest, address: str, max_sequences: int = MAX_SEQUENCES) -> None:
        self.manifest, self.address = manifest, address
        self.client = triton.InferenceServerClient(address, channel_args=_CHANNEL)
        self.open_sequences = threading.BoundedSemaphore(max_sequences)
        self.checked = False
        self.batching = Batching.padded(manifest.precision)

    def check(self) -> None:
        """Raise unless the server is up and holds this very bundle, with its planner."""
        self._check(self.manifest)
        if self.manifest.planner and self.manifest.planner.variant:
            self._check(self.manifest.planned())
        self.checked = True

    def _check(self, manifest: Manifest) -> None:
        prefix = manifest.triton_prefix
        try:
            ready = all(
                self.client.is_model_ready(f"{prefix}-{role}", client_timeout=_QUERY_SECONDS)
                for role in ("join", "advance")
            )
            if not ready and not self.client.is_server_ready(client_timeout=_QUERY_SECONDS):
                raise UnavailableError(f"Triton at {self.address} is not ready")
            config = ready and self.client.get_model_config(f"{prefix}-step", client_timeout=_QUERY_SECONDS).config
        except InferenceServerException as error:
            raise UnavailableError(f"Triton at {self.address} is unavailable: {error.message()}") from error
        if not config or config.parameters["fingerprint"].string_value != manifest.fingerprint:
            raise ModelError(
                f"Triton at {self.address} does not hold bundle {prefix} ({manifest.precision}); "
                "--model must be the bundle whose models/ it serves"
            )

    def open(self) -> "TritonDecoding":
        return TritonDecoding(self)

    def close(self) -> None:
        self.client.close()


class TritonDecoding:
    def __init__(self, engine: TritonEngine) -> None:
        self._engine = engine
        self._feeds = StatefulFeeds()
        # Unique across replicas, since a START on a live id would silently replace that sequence.
        self._id = secrets.randbits(62) + 1
        self._started = False
        engine.open_sequences.acquire()

    def step(self, request: StepRequest) -> StepReply:
        if not self._engine.checked:
            self._engine.check()
        try:
            result = self._infer(request, _STEP_SECONDS)
        except InferenceServerException as error:
            status, message = str(error.status()), " ".join(error.message().split())
            if status.endswith(_TRANSIENT_STATUSES) or any(text in message for text in _TRANSIENT_MESSAGES):
                raise UnavailableError(f"Triton at {self._engine.address} lost a batch: {message}") from error
            raise ModelError(f"Triton at {self._engine.address} failed: {message}") from error
        tokens, scores, wanted_scores, attention = map(result.as_numpy, STEP_OUTPUTS)
        return StepReply(
            tokens, scores, wanted_scores, attention, result.as_numpy("empty") if request.joining else None
        )

    def close(self) -> None:
        """END needs every input, so it rides on the smallest step there is. If it fails, the sequence expires."""
        zero = np.zeros(1, np.int64)
        try:
            if self._started:
                with suppress(InferenceServerException):
                    self._infer(
                        StepRequest([0], [], zero + 1, zero, zero, zero, zero[None], 1), _QUERY_SECONDS, end=True
                    )
        finally:
            self._engine.open_sequences.release()

    def _infer(self, request: StepRequest, seconds: float, end: bool = False) -> triton.InferResult:
        manifest = self._engine.manifest
        feeds = self._feeds.advance(request)
        feeds |= encoder_feeds(request.joining) if request.joining else no_joining_memory(manifest)
        start, self._started = not self._started, True
        return self._engine.client.infer(
            f"{manifest.triton_prefix}-{'join' if request.joining else 'advance'}",
            _inputs(feeds),
            headers={"traceparent": TRACEPARENT.get()} if TRACEPARENT.get() else None,
            sequence_id=self._id,
            sequence_start=start,
            sequence_end=end,
            timeout=int(seconds * 1e6),
            client_timeout=seconds,
        )


def _inputs(feeds: Feeds) -> list[triton.InferInput]:
    return [
        triton.InferInput(name, array.shape, np_to_triton_dtype(array.dtype)).set_data_from_numpy(array)
        for name, array in feeds.items()
    ]
