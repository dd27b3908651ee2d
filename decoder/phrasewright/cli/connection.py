"""A command's way to the models, in this process or on a server."""

import argparse
import logging
from collections.abc import Hashable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial

from phrasewright.bundle import Bundle
from phrasewright.cli.drafts import draft_settings, drafts_in_words
from phrasewright.drafting.settings import ENDPOINT
from phrasewright.engine.choice import default_precision, open_engine
from phrasewright.errors import InputError
from phrasewright.files.terms.glossaries import glossary_for
from phrasewright.jobs.route import Route
from phrasewright.language.codes import is_pseudo, likely_source
from phrasewright.resolve import OpenModels
from phrasewright.routing import Router, Way
from phrasewright.running.models.loaded import LoadedModels
from phrasewright.running.models.pipeline import Pipeline
from phrasewright.running.pseudo import pseudo_translation
from phrasewright.running.repeats import Submit, once_each
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, Segment, Translation

log = logging.getLogger("phrasewright")


class Connection(ExitStack):
    def __init__(self, arguments: argparse.Namespace, wants_confidence: bool = True) -> None:
        """Without `wants_confidence`, the judge is not loaded for the sake of a number that nobody sees."""
        super().__init__()
        self._wants_confidence = wants_confidence or arguments.min_confidence is not None
        self._arguments = arguments
        self._loaded = self.enter_context(closing(LoadedModels(arguments.max_model_megabytes, self._open)))
        local = ["via", "triton", "pattern", "no_identifiers", "threads"] + ["device"] * (arguments.device != "cpu")
        remote = ["server_glossary", "tls", "tls_ca", "tls_cert", "tls_key"]
        for name in local if arguments.server else remote:
            if getattr(arguments, name):
                reason = "is the server's to set" if arguments.server else "needs --server"
                raise InputError(f"--{name.replace('_', '-')} {reason}")
        drafts = draft_settings(arguments)
        if drafts.is_only and (arguments.server or arguments.plans):
            raise InputError("--draft-only uses no model, so it cannot go with --server or --plans")
        patterns = arguments.pattern or ()
        self.router = Router(self._loaded, drafts, not arguments.no_identifiers, patterns, arguments.triton)
        self.callback(self._tell_of_drafts)
        self.enter_context(self.router)

    def _tell_of_drafts(self) -> None:
        if +self.router.counts or self.router.settings.endpoint:
            log.info("%s", drafts_in_words(self.router.counts))

    def route(
        self, to: str, is_one_of_several: bool = False, formality: Formality | None = None, model: str | None = None
    ) -> Route:
        """`model` is the project's for this language. The command line goes before it."""
        arguments = self._arguments
        chosen = {name: getattr(arguments, name) for name in ("source", "beam", "options", "plans", "plan", "syntax")}
        request = Request(
            to,
            model=arguments.model or model,
            glossary=arguments.server_glossary,
            formality=formality or arguments.formality,
            **chosen,
        )
        if is_pseudo(request.to):
            return self._of_a_pseudo_locale(request)
        way, identity = (
            self._remote(request) if arguments.server and request.model != ENDPOINT else self._local(request)
        )
        glossary = self._glossary(way.source, request.to, is_one_of_several)

        def submit(segment: Segment) -> Future[Translation]:
            return way.submit(segment, glossary, "input")

        # A bad language or setting fails before any input is awaited, and a warning that all would get is given once.
        probe = way.submit(Segment(""), None, "input").result()
        has_confidence = probe.confidence is not None or self.router.settings.uses_judge
        if arguments.min_confidence is not None and not (has_confidence or way.drafts):
            raise InputError(
                f"without the judge, the model gives no confidence for {to}; `phrasewright calibrate` fits one"
            )
        for notice in probe.warnings:
            log.warning("warning: %s", notice)
        last_model = str(way.stops[-1].bundle.folder) if way.stops else ""
        route = Route(
            way.source, request.to, once_each(submit), identity + way.drafts, glossary, probe.warnings, last_model
        )
        return replace(route, has_drafts=bool(way.drafts), align=self._aligner(way, request, glossary))

    def _aligner(self, way: Way, request: Request, glossary: Glossary | None) -> Submit | None:
        """Return what gives a segment's own draft back with its alignment, and asks no language model."""
        if way.stops:
            return partial(self._loaded.submit, way.stops, glossary=glossary)
        if not self.router.settings.uses_judge or not way.drafts:
            return None if way.drafts else lambda segment: way.submit(segment, glossary, "input")
        judged = self.router.to_drafts_alone(request, None)
        return lambda segment: judged.submit(segment, glossary, "input")

    def _remote(self, request: Request) -> tuple[Way, str]:
        from phrasewright.cli.remote import RemoteTranslator  # gRPC is slow to import

        remote = self.enter_context(closing(RemoteTranslator(self._arguments, request)))
        languages, identity, has_drafts = remote.offer()
        source = request.source or likely_source(languages, request.to)

        def submit(segment: Segment, glossary: Glossary | None, _: Hashable) -> Future[Translation]:
            return remote.submit(segment, glossary=glossary)

        if endpoint := self.router.settings.endpoint:
            return self.router.beside(
                submit, replace(request, source=source), endpoint, wants_confidence=False
            ), identity
        # The server's own settings for drafts are part of its identity.
        return (Way(submit, source, drafts=identity), "") if has_drafts else (Way(submit, source), identity)

    def _local(self, request: Request) -> tuple[Way, str]:
        way = self.router.way(self._models, request, self._arguments.via, self._wants_confidence)
        if len(way.stops) > 1:
            log.info("Going from %s to %s through English", request.source or way.stops[0].name, request.to)
        pipelines = self._loaded.pipelines([stop.bundle for stop in way.stops])
        identity = "".join(pipeline.identity(stop.request) for pipeline, stop in zip(pipelines, way.stops, strict=True))
        return way, identity or request.fingerprint()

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
