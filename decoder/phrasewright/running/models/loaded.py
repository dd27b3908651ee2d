"""Several models' pipelines, within a bound on memory. The one that was used longest ago makes room."""

import threading
from collections.abc import Callable, Collection, Hashable, Sequence
from concurrent.futures import Future, wait
from typing import Any

from phrasewright.bundle import Bundle
from phrasewright.errors import PhrasewrightError
from phrasewright.running.journey import Leg, journey
from phrasewright.running.models.pipeline import Pipeline
from phrasewright.running.models.router import Stop
from phrasewright.running.scheduling.driver import drive
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.segments import Segment, Translation


class LoadedModels:
    """A model counts with the size of its weights, and those that one segment needs may exceed the bound."""

    def __init__(self, megabytes: int, open_pipeline: Callable[[Bundle], Pipeline]) -> None:
        self._room = megabytes * 10**6
        self._open = open_pipeline
        self._lock = threading.RLock()
        self._loaded: dict[str, tuple[Pipeline, int]] = {}  # the last used comes last
        self._running: set[Future[Any]] = set()
        self._is_closed = False

    def submit(
        self, stops: Sequence[Stop], segment: Segment, glossary: Glossary | None = None, caller: Hashable = None
    ) -> Future[Translation]:
        """A bad segment fails its future. No model is closed before that is done."""
        with self._lock:
            pipelines = self.pipelines([stop.bundle for stop in stops])
            legs = [Leg(pipeline, stop.request) for pipeline, stop in zip(pipelines, stops, strict=True)]
            for pipeline in pipelines:
                pipeline.check_open()
            future = drive(journey(segment, glossary, legs), caller)
            self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def pipelines(self, bundles: Collection[Bundle]) -> list[Pipeline]:
        names = [str(bundle.folder) for bundle in bundles]
        with self._lock:
            if self._is_closed:
                raise PhrasewrightError("the translator is closed")
            for name, bundle in zip(names, bundles, strict=True):
                if name not in self._loaded:
                    size = sum(file.stat().st_size for file in bundle.folder.glob("models/*/1/weights.bin"))
                    self._make_room(size, names)
                    self._loaded[name] = self._open(bundle), size
                self._loaded[name] = self._loaded.pop(name)
            return [self._loaded[name][0] for name in names]

    def check(self) -> None:
        """Raise unless each model that is loaded can take work now."""
        for pipeline, _ in list(self._loaded.values()):
            try:
                pipeline.check()
            except PhrasewrightError:
                if any(pipeline is each for each, _ in list(self._loaded.values())):
                    raise  # and not because it has just made room for another

    def close(self) -> None:
        self._is_closed = True
        while self._loaded:
            self._loaded.popitem()[1][0].close()

    def _make_room(self, size: int, kept: Collection[str]) -> None:
        for name in [name for name in self._loaded if name not in kept]:
            if size + sum(each for _, each in self._loaded.values()) > self._room:
                wait(self._running.copy())
                self._loaded.pop(name)[0].close()
