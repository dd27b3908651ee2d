"""A command's way to the models, in this process or on a server."""

import argparse
import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from phrasewright.bundle import Bundle
from phrasewright.cli.drafts import draft_settings, drafts_in_words
from phrasewright.drafting.opening import open_drafter
from phrasewright.engine.choice import default_precision, open_engine
from phrasewright.errors import InputError
from phrasewright.files.terms.glossaries import glossary_for
from phrasewright.jobs.route import Route
from phrasewright.language.codes import is_pseudo, likely_source
from phrasewright.resolve import OpenModels
from phrasewright.running.models.loaded import LoadedModels
from phrasewright.running.models.pipeline import Pipeline
from phrasewright.running.models.router import find_route
from phrasewright.running.pseudo import pseudo_translation
from phrasewright.running.repeats import Submit, once_each
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, Segment, Translation

log = logging.getLogger("phrasewright")


class _Way(NamedTuple):
    submit: Callable[..., Future[Translation]]
    languages: list[tuple[str, str]]
    identity: str
    model: str = ""
    has_drafts: bool = False  # the server fetches them


class Connection(ExitStack):
    def __init__(self, arguments: argparse.Namespace, fits_confidence: bool = False) -> None:
        """With `fits_confidence`, the caller sees to a model that has none."""
        super().__init__()
        self._fits_confidence = fits_confidence
        self._arguments = arguments
        self._loaded = self.enter_context(closing(LoadedModels(arguments.max_model_megabytes, self._open)))
        local = ["via", "triton", "pattern", "no_identifiers", "threads"] + ["device"] * (arguments.device != "cpu")
        remote = ["server_glossary", "tls", "tls_ca", "tls_cert", "tls_key"]
        for name in local if arguments.server else remote:
            if getattr(arguments, name):
                reason = "is the server's to set" if arguments.server else "needs --server"
                raise InputError(f"--{name.replace('_', '-')} {reason}")
        drafts = draft_settings(arguments)
        if drafts and drafts.is_only and (arguments.server or arguments.plans):
            raise InputError("--draft-only uses no model, so it cannot go with --server or --plans")
        self.drafter = open_drafter(drafts, not arguments.no_identifiers, arguments.pattern or ())
        self.callback(self._close_drafter)

    def _close_drafter(self) -> None:
        if self.drafter:
            self.drafter.close()
            log.info("%s", drafts_in_words(self.drafter.counts))

    def route(self, to: str, is_one_of_several: bool = False, formality: Formality | None = None) -> Route:
        arguments = self._arguments
        chosen = {name: getattr(arguments, name) for name in ("source", "beam", "options", "plans", "plan", "syntax")}
        request = Request(
            to,
            model=arguments.model,
            glossary=arguments.server_glossary,
            formality=formality or arguments.formality,
            **chosen,
        )
        if is_pseudo(request.to):
            return self._of_a_pseudo_locale(request)
        if self.drafter and self.drafter.settings.is_only:
            return self._of_drafts_alone(request, is_one_of_several)
        way = self._remote(request) if arguments.server else self._local(request)
        source = request.source or likely_source(way.languages, request.to)
        glossary = self._glossary(source, request.to, is_one_of_several)
        # A bad language or setting fails before any input is awaited, and a warning that all would get is given once.
        probe = way.submit(Segment(""), glossary=None).result()
        has_confidence = probe.confidence is not None
        has_drafts = bool(self.drafter) or way.has_drafts
        if arguments.min_confidence is not None and not (has_confidence or has_drafts or self._fits_confidence):
            raise InputError(f"the model gives no confidence for {to}; `phrasewright calibrate` fits one")
        notices = probe.warnings
        for notice in notices:
            log.warning("warning: %s", notice)
        alone: Submit = partial(way.submit, glossary=glossary)
        submit = alone
        identity = way.identity
        if self.drafter:
            submit = partial(self.drafter.submit, submit, replace(request, source=source), glossary=glossary)
            identity += self.drafter.settings.identity
        route = Route(source, request.to, once_each(submit), identity, glossary, notices, way.model, has_drafts)
        return replace(route, has_confidence=has_confidence, without_drafts=None if way.has_drafts else alone)

    def _of_a_pseudo_locale(self, request: Request) -> Route:
        lexer = Lexer(lambda _: True, not self._arguments.no_identifiers, self._arguments.pattern or ())

        def submit(segment: Segment) -> Future[Translation]:
            future: Future[Translation] = Future()
            try:
                future.set_result(pseudo_translation(segment, request, lexer))
            except InputError as error:
                future.set_exception(error)
            return future

        return Route(request.source or "en", request.to, submit, request.fingerprint(), None)

    def _of_drafts_alone(self, request: Request, is_one_of_several: bool) -> Route:
        assert self.drafter
        source = request.source or "en"
        glossary = self._glossary(source, request.to, is_one_of_several)
        submit = partial(self.drafter.submit, None, request, glossary=glossary)
        submit(Segment("")).result()
        identity = request.fingerprint() + self.drafter.settings.identity
        return Route(source, request.to, once_each(submit), identity, glossary, has_drafts=True)

    def _remote(self, request: Request) -> _Way:
        from phrasewright.cli.remote import RemoteTranslator  # gRPC is slow to import

        remote = self.enter_context(closing(RemoteTranslator(self._arguments, request)))
        languages, identity, has_drafts = remote.offer()
        return _Way(remote.submit, languages, identity, has_drafts=has_drafts)

    def _local(self, request: Request) -> _Way:
        stops = find_route(self._models, request, self._arguments.via)
        pipelines = self._loaded.pipelines([stop.bundle for stop in stops])
        identity = "".join(pipeline.identity(stop.request) for pipeline, stop in zip(pipelines, stops, strict=True))
        first = stops[0]
        languages = first.bundle.manifest.pairs
        if len(stops) > 1:
            log.info("Going from %s to %s through English", request.source or first.name, request.to)
            languages = [(first.bundle.pair(request.source, first.request.to).source, request.to)]
        return _Way(
            partial(self._loaded.submit, stops, caller="input"), languages, identity, str(stops[-1].bundle.folder)
        )

    @cached_property
    def _models(self) -> OpenModels:
        return OpenModels(default_precision(self._arguments.device, self._arguments.triton))

    def _open(self, bundle: Bundle) -> Pipeline:
        arguments = self._arguments
        engine = partial(open_engine, device=arguments.device, triton=arguments.triton)
        pipeline = Pipeline(bundle, engine, arguments.threads, not arguments.no_identifiers, arguments.pattern or ())
        pipeline.check()
        return pipeline

    def _glossary(self, source: str, to: str, is_one_of_several: bool) -> Glossary | None:
        path = self._arguments.glossary
        return glossary_for(path, source, to, is_one_of_several) if path else None
