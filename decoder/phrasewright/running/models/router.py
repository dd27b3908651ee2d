"""Finds the model for a request, or the two that connect its languages through English. Every front end asks here."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, Protocol

from phrasewright.bundle import Bundle
from phrasewright.catalog import listed_choice
from phrasewright.errors import InputError, PhrasewrightError, UnknownNameError
from phrasewright.language.codes import ANY_LANGUAGE, base_language, distance
from phrasewright.running.models.pipeline import search_settings
from phrasewright.running.pivot import PIVOT, legs
from phrasewright_client.request import Request

log = logging.getLogger("phrasewright")


class Models(Protocol):
    """Where models come from."""

    def named(self, name: str) -> Bundle: ...

    def for_pair(self, source: str | None, target: str) -> Mapping[str, Bundle]:
        """By name. Empty if it is known that none has the pair."""

    def lack(self, source: str | None, target: str) -> PhrasewrightError:
        """Return what to tell a user for whose pair there is no model."""


class Stop(NamedTuple):
    """One model on a request's way, and what it is asked."""

    name: str
    bundle: Bundle
    request: Request


def find_route(models: Models, request: Request, via: str | None = None) -> list[Stop]:
    """Return one stop, or two for a way through English.

    `via` names the model into English. A request that the models cannot serve is refused.
    """
    stops = [_in_its_best_script(stop) for stop in _stops(models, request, via)]
    for stop in stops:
        stop.bundle.pair(stop.request.source, stop.request.to)
        search_settings(stop.bundle, stop.request)
    return stops


def _in_its_best_script(stop: Stop) -> Stop:
    """A model may write another script of the language so much better that converting that is the best way."""
    request = stop.request
    choice = listed_choice(request.source, request.to)
    if not choice or not choice.written_as or choice.model != stop.bundle.manifest.checkpoint:
        return stop
    return stop._replace(request=replace(request, to=choice.written_as, variant=request.variant or request.to))


def _stops(models: Models, request: Request, via: str | None) -> list[Stop]:
    if not via:
        if direct := _best(models, request):
            return [direct]
        if PIVOT in (base_language(request.source or PIVOT), base_language(request.to)):
            raise models.lack(request.source, request.to)
    into, onward = legs(request)
    first = _best(models, replace(into, model=via))
    second = first and _best(models, onward)
    if not first or not second or base_language(request.source or "") == base_language(request.to):
        raise models.lack(request.source, request.to)
    return [first, second]


def _best(models: Models, request: Request) -> Stop | None:
    """The closest variant of the target goes first, then a model made for the source, and then the earlier one."""
    if request.model:
        return Stop(request.model, models.named(request.model), request)
    stops = [Stop(name, bundle, request) for name, bundle in models.for_pair(request.source, request.to).items()]
    if len(stops) < 2:
        return next(iter(stops), None)

    def misfit(stop: Stop) -> tuple[object, ...]:
        pairs = stop.bundle.manifest.languages
        target = stop.bundle.pair(request.source, request.to).target
        is_for_any_target = all(pair.target != target for pair in pairs)
        is_for_any_source = bool(stop.bundle.manifest.source_tokens) or pairs[0].source == ANY_LANGUAGE
        return is_for_any_target, distance(request.to, target)[:3], is_for_any_source

    return min(stops, key=misfit)


class FixedModels:
    """Those that a server was started with."""

    def __init__(self, bundles: Mapping[str, Bundle]) -> None:
        self._bundles = bundles

    def named(self, name: str) -> Bundle:
        if name not in self._bundles:
            raise UnknownNameError(f"no model is named {name!r}; there are: {', '.join(self._bundles)}")
        return self._bundles[name]

    def for_pair(self, source: str | None, target: str) -> dict[str, Bundle]:
        found = {name: bundle for name, bundle in self._bundles.items() if bundle.sources_for(source, target)}
        if not source and len({each for bundle in found.values() for each in bundle.sources_for(None, target)}) > 1:
            needed = "the source language is needed (source_language, source or source_lang)"
            raise InputError(f"{needed}; there are {self._offered()}")
        return found

    def lack(self, source: str | None, target: str) -> InputError:
        asked = f"from {source!r} to {target!r}" if source else f"to {target!r}"
        return InputError(f"unknown language: no model translates {asked}; there are {self._offered()}")

    def _offered(self) -> str:
        pairs = (pair for bundle in self._bundles.values() for pair in bundle.manifest.languages)
        return ", ".join(dict.fromkeys(f"{pair.source} to {pair.target}" for pair in pairs))
