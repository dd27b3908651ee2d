"""Decides, once for each request, who translates it. The commands, the Python API and the service all ask here."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from phrasewright.catalog import DEFAULT_MODEL, default_language_model
from phrasewright.drafting.local_model import LocalModel, is_local_language_model
from phrasewright.drafting.settings import ENDPOINT, Address, DraftSettings
from phrasewright.errors import InputError
from phrasewright.judge.sharing import SharedJudge
from phrasewright.language.codes import is_language_code, likely_source
from phrasewright.resolve import resolve_judge
from phrasewright.running.models.loaded import LoadedModels
from phrasewright.running.models.router import Models, Stop, find_route
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Segment, Translation

if TYPE_CHECKING:
    from phrasewright.drafting.drafter import Drafter
    from phrasewright.judge.model import Judge

# It takes a segment, a glossary and the caller whose turn it is.
Start = Callable[[Segment, Glossary | None, Hashable], Future[Translation]]


class Way(NamedTuple):
    """How one request's segments are translated."""

    submit: Start
    source: str
    stops: Sequence[Stop] = ()  # our own models on the way
    drafts: str = ""  # what the results depend on, if a language model writes any of them


class Router(ExitStack):
    """The judge, the local models and the thread that asks for drafts are each started when they are first needed."""

    def __init__(
        self,
        loaded: LoadedModels,
        settings: DraftSettings,
        identifiers: bool = True,
        patterns: Sequence[str] = (),
        triton: str | None = None,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.local: dict[str, tuple[Address, str]] = {}  # each local model's server and identity, by its name
        self._loaded = loaded
        self._lexer = Lexer(lambda _: True, identifiers, patterns)
        self._triton = triton
        self._lock = threading.RLock()
        self._drafter: Drafter | None = None

    @property
    def counts(self) -> Counter[str]:
        return self._drafter.counts if self._drafter else Counter()

    def way(self, models: Models, request: Request, via: str | None = None, wants_confidence: bool = True) -> Way:
        name = request.model or (
            "" if via or self.settings.is_only else default_language_model(request.source, request.to)
        )
        if is_local_language_model(name):
            return self.to_a_local_model(request, name)
        if name == ENDPOINT and self.settings.endpoint is None:
            raise InputError(f'the model for {request.to} is "{ENDPOINT}", so give --draft-url and --draft-model')
        if name == ENDPOINT or self.settings.is_only:
            return self.to_drafts_alone(request, self.settings.endpoint)
        return self.through(find_route(models, request, via), request, self.settings.endpoint, wants_confidence)

    def to_a_local_model(self, request: Request, name: str) -> Way:
        with self._lock:
            if name not in self.local:
                model = self.enter_context(LocalModel(name, self.settings.prompt))
                self.local[name] = model.address, model.identity
        return self.to_drafts_alone(request, *self.local[name])

    def to_drafts_alone(self, request: Request, address: Address | None, identity: str = "") -> Way:
        """With no address, only a segment's own draft can be used."""
        source = request.source or "en"
        if bad := [code for code in (source, request.to) if not is_language_code(code)]:
            raise InputError(f"unknown language: {bad[0]!r:.40} is not a code such as de or de-DE")
        if request.plans:
            raise InputError("plans need one of our own models, and cannot go with a language model alone")
        submit = partial(self._with_drafter, replace(request, source=source), None, address, False)
        return Way(submit, source, drafts=self.settings.identity(identity or (address.model if address else "")))

    def through(
        self, stops: Sequence[Stop], request: Request, address: Address | None, wants_confidence: bool = True
    ) -> Way:
        """Use our own models. `address` is the endpoint that is asked where they are in doubt."""
        first = stops[0]
        pairs = first.bundle.manifest.pairs
        if len(stops) > 1:
            pairs = [(first.bundle.pair(request.source, first.request.to).source, request.to)]
        source = request.source or likely_source(pairs, request.to)
        # The default model has a confidence of its own, so that it needs no second download.
        is_default = len(stops) == 1 and first.bundle.manifest.name == DEFAULT_MODEL
        has_its_own = is_default or (
            len(stops) == 1 and bool(first.bundle.pair(first.request.source, first.request.to).confidence)
        )
        wants_judge = wants_confidence and not has_its_own
        return self.beside(
            partial(self._loaded.submit, stops), replace(request, source=source), address, wants_judge
        )._replace(stops=stops)

    def beside(self, own: Start, request: Request, address: Address | None, wants_confidence: bool) -> Way:
        """Add drafts and the judge to a translation model, here or on a server."""
        uses_judge = self.settings.uses_judge

        def submit(segment: Segment, glossary: Glossary | None, caller: Hashable) -> Future[Translation]:
            has_draft = isinstance(segment, Segment) and bool(segment.draft)
            if address or (uses_judge and (wants_confidence or has_draft)):
                return self._with_drafter(request, own, address, wants_confidence, segment, glossary, caller)
            return own(segment, glossary, caller)

        return Way(submit, request.source or "en", drafts=self.settings.identity(address.model) if address else "")

    def _with_drafter(
        self,
        request: Request,
        own: Start | None,
        address: Address | None,
        wants_confidence: bool,
        segment: Segment,
        glossary: Glossary | None,
        caller: Hashable,
    ) -> Future[Translation]:
        from phrasewright.drafting.drafter import Drafter, Order  # its HTTP client is slow to import

        with self._lock:
            if self._drafter is None:
                load = partial(open_judge, self._triton)
                judge = self.enter_context(closing(SharedJudge(load))) if self.settings.uses_judge else None
                self._drafter = self.enter_context(closing(Drafter(self.settings, judge, self._lexer)))
        translate = (lambda each: own(each, glossary, caller)) if own else None
        return self._drafter.submit(Order(request, translate, address, wants_confidence, glossary, caller), segment)


def open_judge(triton: str | None = None, threads: int = 1) -> "Judge":
    from phrasewright.judge.model import Judge  # slow to import

    return Judge(resolve_judge(), triton, threads)
