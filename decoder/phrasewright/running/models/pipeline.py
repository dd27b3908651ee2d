"""One loaded model: what reads segments for it, its engines, and the scheduler that batches its searches."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from typing import get_args

from phrasewright.bundle import Bundle
from phrasewright.engine.choice import CheckedEngine
from phrasewright.errors import InputError
from phrasewright.machine import usable_cores
from phrasewright.running.passage import Passage
from phrasewright.running.plans import check_plans, planner_codes
from phrasewright.running.scheduling.driver import Queued
from phrasewright.running.scheduling.scheduler import Scheduler
from phrasewright.search.settings import Settings
from phrasewright.text.direction import Directions
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, OptionSources, Segment

log = logging.getLogger("phrasewright")

MAX_BEAM = 32


class Pipeline:
    def __init__(
        self,
        bundle: Bundle,
        open_engine: Callable[[Bundle], CheckedEngine],
        threads: int | None = None,
        identifiers: bool = True,
        patterns: Sequence[str] = (),
    ) -> None:
        if not bundle.manifest.calibrated:
            message = "warning: %s has no calibration, so omissions get a constant price; see `phrasewright calibrate`"
            log.warning(message, bundle.manifest.name)
        self.bundle, self.settings = bundle, Settings()
        self._own_settings = tuple(patterns), identifiers
        self._directions = Directions(bundle)
        self._lexer = Lexer(self._directions.source.carries, identifiers, patterns, self._directions.source.is_unspaced)
        self._engine: Future[CheckedEngine] = Future()
        self._engine.set_result(engine := open_engine(bundle))
        # A planning variant takes memory, so it is loaded on first use, and beside the other work.
        self._loader = ThreadPoolExecutor(1)
        planned = replace(bundle, manifest=bundle.manifest.planned())
        self._planning_engine = cache(partial(self._loader.submit, open_engine, planned))
        self._scheduler = Scheduler(threads or min(usable_cores(), 8), engine.batching)

    @property
    def languages(self) -> list[tuple[str, str]]:
        return self.bundle.manifest.pairs

    def identity(self, request: Request) -> str:
        """Differs wherever the result may: with the bundle, its tables included, and with the request."""
        return repr(sorted(self.bundle.manifest.sha256.values())) + request.fingerprint(*self._own_settings)

    def read(self, segment: Segment, request: Request, glossary: Glossary | None) -> Passage:
        direction = self._directions.get(request.source, request.to, request.options)
        return Passage(segment, request, glossary, self._lexer, direction)

    def settings_for(self, request: Request, is_planned: bool) -> Settings:
        settings = search_settings(self.bundle, request, self.settings)
        if is_planned:
            return replace(settings, codes=planner_codes(self.bundle, request.source, request.to))
        return settings

    def start(self, searches: list[Queued], first: bool) -> None:
        """They are all of one journey's step, and so for one engine."""
        needs_variant = searches[0].search.settings.codes and not self.bundle.manifest.own_codes
        self._scheduler.submit(self._planning_engine() if needs_variant else self._engine, searches, first)

    def check_open(self) -> None:
        self._scheduler.check_open()

    def check(self) -> None:
        self._scheduler.check_open()
        self._engine.result().check()

    def close(self) -> None:
        self._scheduler.close()
        self._loader.shutdown()
        for engine in [
            self._engine,
            *([self._planning_engine()] if self._planning_engine.cache_info().currsize else []),
        ]:
            if not engine.exception():
                engine.result().close()


def search_settings(bundle: Bundle, request: Request, base: Settings | None = None) -> Settings:
    """Refuses a request that the bundle cannot serve."""
    beam, options = request.beam, request.options
    if not 1 <= beam <= MAX_BEAM:
        raise InputError(f"the beam must be from 1 to {MAX_BEAM}, not {beam}")
    if options not in get_args(OptionSources):
        raise InputError(f"unknown options {options!r}; use model, table or both")
    if request.formality not in (None, *get_args(Formality)):
        raise InputError(f"unknown formality {request.formality!r}; use formal or informal")
    syntax_named(request.syntax)
    check_plans(bundle, request.source, request.to, request.plans)
    links_ahead = bundle.manifest.alignment_heads.links_ahead
    settings = replace(base or Settings(), beam=beam, links_ahead=links_ahead, codes=bundle.manifest.own_codes)
    if options == "model":
        return settings
    if not bundle.pair(request.source, request.to).table:
        raise InputError(
            f"options {options!r} need a phrase table, and model {bundle.manifest.name} has none for {request.to!r}; "
            "`phrasewright table` makes one"
        )
    return settings.table_only() if options == "table" else replace(settings, table_options=True)
