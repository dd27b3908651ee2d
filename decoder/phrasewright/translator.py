"""The Python interface to a loaded model."""

import os
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Self

from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.drafting.local_model import is_local_language_model
from phrasewright.drafting.settings import DEFAULT_BELOW, ENDPOINT, Address, DraftSettings, is_judge_off
from phrasewright.engine.choice import default_precision, open_engine
from phrasewright.errors import InputError
from phrasewright.machine import DEFAULT_MEGABYTES, Device
from phrasewright.resolve import OpenModels
from phrasewright.routing import Router
from phrasewright.running.futures import outcome
from phrasewright.running.models.loaded import LoadedModels
from phrasewright.running.models.pipeline import Pipeline
from phrasewright.running.repeats import READ_AHEAD, Submit, once_each
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import DEFAULT_BEAM, Request
from phrasewright_client.segments import Formality, OptionSources, Segment, Translation


class Translator:
    """A loaded model. It is safe to share between threads, whose segments then share batches.

    `model` is a hub name, a checkpoint's folder or a bundle; without one, each pair gets its default model, or goes
    through English. With `triton` (HOST:PORT) its graphs run on that
    server, and otherwise in this process, on `device`. `patterns` are regular expressions for placeholders
    of your own, and `identifiers=False` lets the model translate names such as `snake_case` and `CamelCase`.

    With `draft_url` and `draft_model`, segments with less confidence than `draft_below` are sent to that
    OpenAI-compatible endpoint for a draft. With `draft_only`, all are, and no translation model is loaded.
    `model` may also be a GGUF file. The judge checks the meaning of drafts, unless `judge` is False.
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
        draft_url: str | None = None,
        draft_model: str = "",
        draft_key: str | None = None,
        draft_below: float = DEFAULT_BELOW,
        draft_only: bool = False,
        draft_instructions: str = "",
        draft_prompt: str = "",
        draft_parameters: Mapping[str, object] | None = None,
        judge: bool = True,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        if draft_model and not draft_url:
            raise InputError("drafts need draft_url")
        key = os.environ.get("PHRASEWRIGHT_DRAFT_KEY", "").strip() if draft_key is None else draft_key
        endpoint = Address(draft_url, draft_model, key) if draft_url else None
        choices = draft_instructions, draft_prompt, draft_parameters or {}, judge and not is_judge_off()
        drafts = DraftSettings(endpoint, draft_below, draft_only, None, *choices)
        engine = partial(open_engine, device=device, triton=triton)
        self._models = OpenModels(default_precision(device, triton))
        self._named = None if model is None else os.fspath(model)
        has_no_bundle = draft_only or self._named == ENDPOINT or is_local_language_model(self._named or "")
        self._bundles = [] if has_no_bundle else [self._models.named(self._named or DEFAULT_MODEL)]
        self._loaded = LoadedModels(
            DEFAULT_MEGABYTES, lambda each: Pipeline(each, engine, threads, identifiers, patterns)
        )
        self._loaded.pipelines(self._bundles)
        self._router = Router(self._loaded, drafts, identifiers, patterns, triton)

    @property
    def languages(self) -> list[tuple[str, str]]:
        """The (source, target) pairs of its model, or of the default one."""
        return [pair for bundle in self._bundles for pair in bundle.manifest.pairs]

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
        submit_once = once_each(self._submitting(request, glossary, object()))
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
        return self._submitting(request, glossary, caller)(whole)

    @property
    def _pipeline(self) -> Pipeline:
        return self._loaded.pipelines(self._bundles)[0]

    def _submitting(self, request: Request, glossary: Glossary | None, caller: Hashable) -> Submit:
        way = self._router.way(self._models, replace(request, model=self._named))
        return lambda segment: way.submit(segment, glossary, caller)

    def check(self) -> None:
        """Raise UnavailableError if Triton is down, and ModelError if it does not hold this bundle."""
        for pipeline in self._loaded.pipelines(self._bundles):
            pipeline.check()

    def close(self) -> None:
        """Stop the workers. Unfinished translations are cancelled."""
        self._router.close()
        self._loaded.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
