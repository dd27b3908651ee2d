"""The Python interface to a loaded model."""

import os
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Self

from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.engine.choice import Device, default_precision, open_engine
from phrasewright.errors import InputError
from phrasewright.resolve import OpenModels
from phrasewright.running.models.loaded import DEFAULT_MEGABYTES, LoadedModels
from phrasewright.running.models.pipeline import Pipeline, outcome
from phrasewright.running.models.router import Stop, find_route
from phrasewright.running.repeats import READ_AHEAD, once_each
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import DEFAULT_BEAM, Request
from phrasewright_client.segments import Formality, OptionSources, Segment, Translation


class Translator:
    """A loaded model. It is safe to share between threads, whose segments then share batches.

    `model` is a hub name, a checkpoint's folder or a bundle; without one, each pair gets its default model, or goes
    through English. With `triton` (HOST:PORT) its graphs run on that
    server, and otherwise in this process, on `device`. `patterns` are regular expressions for placeholders
    of your own, and `identifiers=False` lets the model translate names such as `snake_case` and `CamelCase`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: Device = "cpu",
        triton: str | None = None,
        threads: int | None = None,
        identifiers: bool = True,
        patterns: Sequence[str] = (),
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        engine = partial(open_engine, device=device, triton=triton)
        self._models = OpenModels(default_precision(device, triton))
        self._named = None if model is None else os.fspath(model)
        self._bundle = self._models.named(self._named or DEFAULT_MODEL)
        self._loaded = LoadedModels(
            DEFAULT_MEGABYTES, lambda each: Pipeline(each, engine, threads, identifiers, patterns)
        )
        self._loaded.pipelines([self._bundle])

    @property
    def languages(self) -> list[tuple[str, str]]:
        """The (source, target) pairs of its model, or of the default one."""
        return self._bundle.manifest.pairs

    def translate(
        self,
        segment: str | Segment,
        *,
        to: str,
        source: str | None = None,
        glossary: Glossary | None = None,
        beam: int = DEFAULT_BEAM,
        options: OptionSources = "model",
        plans: int = 0,
        formality: Formality | None = None,
        syntax: str = "",
    ) -> Translation:
        """Translate one segment. A plain string is text without markup. Raises InputError for bad input.

        `plans` asks for that many alternatives, each with another structure. `formality` and `syntax` hold for a
        segment that names none of its own.
        """
        future = self.submit(
            segment,
            to=to,
            source=source,
            glossary=glossary,
            beam=beam,
            options=options,
            plans=plans,
            formality=formality,
            syntax=syntax,
        )
        return future.result()

    def translate_many(
        self,
        segments: Iterable[str | Segment],
        *,
        to: str,
        source: str | None = None,
        glossary: Glossary | None = None,
        beam: int = DEFAULT_BEAM,
        options: OptionSources = "model",
        plans: int = 0,
        formality: Formality | None = None,
        syntax: str = "",
    ) -> Iterator[Translation | InputError]:
        """Translate in batches, and yield in order. A bad segment yields its error, and the others go on."""
        if isinstance(segments, str):
            raise InputError("translate_many takes several segments; use translate for one string")
        pending: deque[Future[Translation]] = deque()
        request = Request(to, source, beam=beam, options=options, plans=plans, formality=formality, syntax=syntax)
        submit_once = once_each(partial(self._loaded.submit, self._stops(request), glossary=glossary, caller=object()))
        try:
            for segment in segments:
                pending.append(submit_once(Segment(segment) if isinstance(segment, str) else segment))
                if len(pending) >= READ_AHEAD:
                    yield outcome(pending.popleft())
            while pending:
                yield outcome(pending.popleft())
        finally:
            for future in pending:
                future.cancel()

    def submit(
        self,
        segment: str | Segment,
        *,
        to: str,
        source: str | None = None,
        glossary: Glossary | None = None,
        beam: int = DEFAULT_BEAM,
        options: OptionSources = "model",
        plans: int = 0,
        caller: Hashable = None,
        formality: Formality | None = None,
        syntax: str = "",
    ) -> Future[Translation]:
        """Start a translation. A bad argument raises here; a bad segment fails its future.

        Segments with the same `caller` queue together, and callers take turns. Cancelling the future stops the work.
        """
        request = Request(to, source, beam=beam, options=options, plans=plans, formality=formality, syntax=syntax)
        whole = Segment(segment) if isinstance(segment, str) else segment
        return self._loaded.submit(self._stops(request), whole, glossary, caller)

    @property
    def _pipeline(self) -> Pipeline:
        return self._loaded.pipelines([self._bundle])[0]

    def _stops(self, request: Request) -> list[Stop]:
        return find_route(self._models, replace(request, model=self._named))

    def check(self) -> None:
        """Raise UnavailableError if Triton is down, and ModelError if it does not hold this bundle."""
        self._pipeline.check()

    def close(self) -> None:
        """Stop the workers. Unfinished translations are cancelled."""
        self._loaded.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
