"""Ties text handling, search and engine together. Every command and the service translate through this class."""

import logging
import os
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Self, get_args

from phrasewright.bundle import Bundle
from phrasewright.engine.choice import CheckedEngine, Device, default_precision, open_engine
from phrasewright.errors import InputError
from phrasewright.repeats import once_each
from phrasewright.resolve import DEFAULT_MODEL, resolve_model
from phrasewright.scheduler import Scheduler
from phrasewright.search.settings import Settings
from phrasewright.text.direction import Directions
from phrasewright.text.glossary import Glossary
from phrasewright.text.icu import IcuMessage
from phrasewright.text.limits import MAX_TERMS, check_text
from phrasewright.text.render import render
from phrasewright.text.segment import prepare
from phrasewright.text.words import Lexer
from phrasewright_client.segments import Markup, OptionSources, Segment, Translation

log = logging.getLogger("phrasewright")

DEFAULT_BEAM = 4
MAX_BEAM = 32
# How many segments are read ahead of the oldest unfinished one. More gives batches of more even length.
READ_AHEAD = 2048
_BATCH_TOKENS = 1100
_GPU_BATCH_TOKENS = 8000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Translator:
    """A loaded model. It is safe to share between threads, whose segments then share batches.

    `model` is a hub name, a checkpoint's folder or a bundle. With `triton` (HOST:PORT) its graphs run on that
    server, and otherwise in this process, on `device`. `patterns` are regular expressions for placeholders
    of your own, and `identifiers=False` lets the model translate names such as `snake_case` and `CamelCase`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        device: Device = "cpu",
        triton: str | None = None,
        threads: int | None = None,
        identifiers: bool = True,
        patterns: Sequence[str] = (),
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        self._bundle = resolve_model(model, default_precision(device, triton))
        if not self._bundle.manifest.calibrated:
            log.warning(
                "warning: %s has no calibration, so omissions get a constant price; see `phrasewright calibrate`",
                self._bundle.manifest.name,
            )
        self._directions = Directions(self._bundle)
        self._lexer = Lexer(self._directions.source.carries, identifiers, patterns, self._directions.source.is_unspaced)
        self._settings = Settings()
        self._engine = self._open_engine(device, triton)
        capacity = _GPU_BATCH_TOKENS if self._bundle.manifest.precision == "float16" else _BATCH_TOKENS
        self._scheduler = Scheduler(self._engine, threads or min(usable_cores(), 8), capacity)

    @property
    def languages(self) -> list[tuple[str, str]]:
        """The (source, target) pairs on offer."""
        return [(pair.source, pair.target) for pair in self._bundle.manifest.languages]

    def translate(
        self,
        segment: str | Segment,
        *,
        to: str,
        source: str | None = None,
        glossary: Glossary | None = None,
        beam: int = DEFAULT_BEAM,
        options: OptionSources = "model",
    ) -> Translation:
        """Translate one segment. A plain string is text without markup. Raises InputError for bad input."""
        return self.submit(segment, to=to, source=source, glossary=glossary, beam=beam, options=options).result()

    def translate_many(
        self,
        segments: Iterable[str | Segment],
        *,
        to: str,
        source: str | None = None,
        glossary: Glossary | None = None,
        beam: int = DEFAULT_BEAM,
        options: OptionSources = "model",
    ) -> Iterator[Translation | InputError]:
        """Translate in batches, and yield in order. A bad segment yields its error, and the others go on."""
        if isinstance(segments, str):
            raise InputError("translate_many takes several segments; use translate for one string")
        pending: deque[Future[Translation]] = deque()
        submit = once_each(
            partial(self.submit, to=to, source=source, glossary=glossary, beam=beam, options=options, caller=object())
        )
        try:
            for segment in segments:
                pending.append(submit(Segment(segment) if isinstance(segment, str) else segment))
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
        caller: Hashable = None,
    ) -> Future[Translation]:
        """Start a translation. A bad argument raises here; a bad segment fails its future.

        Segments with the same `caller` queue together, and callers take turns. Cancelling the future stops the work.
        """
        settings = search_settings(self._bundle, source, to, beam, options, self._settings)
        direction = self._directions.get(source, to, options)
        segment = Segment(segment) if isinstance(segment, str) else segment
        try:
            if segment.markup not in get_args(Markup):
                raise InputError(f"unknown markup {segment.markup!r}; use text, html or xml")
            if len(segment.terms) > MAX_TERMS:
                raise InputError(f"the segment has {len(segment.terms):,} terms; the limit is {MAX_TERMS:,}")
            glossaries = [Glossary(segment.terms), glossary or Glossary()]
            check_text(segment.text)
            message = IcuMessage.read(segment, direction.target_language)
            parts = [
                prepare(each, glossaries, self._lexer, direction)
                for each in (message.branches if message else [segment])
            ]
        except InputError as error:
            return failed(error)

        def finish() -> Translation:
            translations = [render(part, settings.link_threshold) for part in parts]
            return message.assemble(translations) if message else translations[0]

        sentences = [sentence for part in parts for sentence in part.sentences]
        return self._scheduler.submit(sentences, settings, finish, caller or object())

    def check(self) -> None:
        """Raise UnavailableError if Triton is down, and ModelError if it does not hold this bundle."""
        self._engine.check()

    def close(self) -> None:
        """Stop the workers. Unfinished translations are cancelled."""
        self._scheduler.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _identity(self) -> str:
        """Differs wherever the bundle does, its tables included."""
        return repr(sorted(self._bundle.manifest.sha256.values()))

    def _open_engine(self, device: Device, triton: str | None) -> CheckedEngine:
        return open_engine(self._bundle, device, triton)


def search_settings(
    bundle: Bundle, source: str | None, to: str, beam: int, options: OptionSources, base: Settings | None = None
) -> Settings:
    if not 1 <= beam <= MAX_BEAM:
        raise InputError(f"the beam must be from 1 to {MAX_BEAM}, not {beam}")
    if options not in get_args(OptionSources):
        raise InputError(f"unknown options {options!r}; use model, table or both")
    settings = replace(base or Settings(), beam=beam, links_ahead=bundle.manifest.alignment_heads.links_ahead)
    if options == "model":
        return settings
    if not bundle.pair(source, to).table:
        raise InputError(
            f"options {options!r} need a phrase table, and model {bundle.manifest.name} has none for {to!r}; "
            "`phrasewright table` makes one"
        )
    return settings.table_only() if options == "table" else replace(settings, table_options=True)


def failed(error: InputError) -> Future[Translation]:
    future: Future[Translation] = Future()
    future.set_exception(error)
    return future


def outcome(future: Future[Translation]) -> Translation | InputError:
    try:
        return future.result()
    except InputError as error:
        return error
