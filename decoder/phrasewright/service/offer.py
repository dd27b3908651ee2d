"""The models and glossaries on offer. A request chooses among them by name."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from phrasewright.bundle import Bundle
from phrasewright.catalog import DEFAULT_MODEL, EARLIER_DEFAULT
from phrasewright.errors import InputError
from phrasewright.language.codes import ANY_LANGUAGE, base_language, fitting_pairs
from phrasewright.language.detection import detect
from phrasewright.running.pipeline import search_settings
from phrasewright.running.pivot import PIVOT, legs
from phrasewright.service.messages import Routed
from phrasewright.service.named_glossaries import NamedGlossaries
from phrasewright.service.statuses import UnknownNameError
from phrasewright.service.store import MAX_NAME_BYTES, GlossaryStore
from phrasewright_client import wire
from phrasewright_client.request import Request
from phrasewright_client.v1 import translation_pb2 as pb

# Names from a request come back in error messages, which travel in a header of limited size.
_LONGEST_NAME = 200
_EARLIER_NAMES = (EARLIER_DEFAULT, "t5-small")


class Offer:
    def __init__(self, bundles: dict[str, Bundle], glossaries: NamedGlossaries, store: GlossaryStore) -> None:
        self._bundles, self.store, self._defaults = bundles, store, glossaries.defaults
        self.glossaries = glossaries.loaded  # those that the search processes have
        pairs = dict.fromkeys(pair for bundle in bundles.values() for pair in bundle.manifest.pairs)
        into, onward = [s for s, t in pairs if t == PIVOT], [t for s, t in pairs if s == PIVOT]
        pairs |= dict.fromkeys((source, target) for source in into for target in onward if source != target)
        self.languages = [pair for pair in pairs if ANY_LANGUAGE not in pair]

    async def route(self, request: Request, team: str, texts: Sequence[str] = ()) -> Routed:
        source, segments = request.source or "", len(texts)
        if (
            max(map(len, (request.model or "", source, request.to, request.syntax, request.formality or "")))
            > _LONGEST_NAME
        ):
            raise InputError(f"a name or language has more than {_LONGEST_NAME} characters")
        if not request.to:
            raise InputError("target_language is required")
        if segments > wire.MAX_SEGMENTS:
            raise InputError(f"the call has {segments:,} segments; the limit is {wire.MAX_SEGMENTS:,}")
        model = self._aliases().get(request.model or "", request.model)
        if model and model not in self._bundles:
            raise UnknownNameError(f"no model is named {request.model!r}; there are: {', '.join(self._bundles)}")
        if source.lower() == "auto":
            source = await self._detected(request.to, texts)
        via = None if model else self._via(source, request.to)
        model = model or self.model_for(PIVOT if via else source, request.to)
        pair = self._bundles[model].pair(PIVOT if via else source, request.to)
        checked = replace(
            request,
            model=model,
            source=source if via or pair.source == ANY_LANGUAGE else pair.source,
            to=pair.target,
            glossary=None,
        )
        route = Routed(checked, self._bundles[model].manifest.fingerprint, via=via)
        search_settings(self._bundles[model], legs(checked)[1] if via else checked)
        if via:
            search_settings(self._bundles[via], legs(checked)[0])
        return await self.with_glossaries(route, team, [request.glossary] if request.glossary else [])

    async def with_glossaries(self, route: Routed, team: str, names: Sequence[str], or_default: bool = False) -> Routed:
        """A name is that of a loaded glossary, or the id or name of a stored one."""
        languages = base_language(route.languages[0]), base_language(route.languages[1])
        default = self._defaults.get(languages[1], self._defaults.get("")) if or_default and not names else None
        names = [default] if default else names
        if any(len(name) > MAX_NAME_BYTES for name in names):
            raise InputError(f"a glossary's name has more than {MAX_NAME_BYTES:,} characters")
        store = self.store.of(team)
        is_loaded = len(names) == 1 and names[0] in self.glossaries
        # A team's own goes first, except where the server's operator has chosen.
        if is_loaded and (default or not await asyncio.to_thread(store.has_own, names[0])):
            if not {route.request.to, ANY_LANGUAGE}.isdisjoint(self.glossaries[names[0]]):
                return route.changed(glossary=names[0])
            if default:
                return route
            raise InputError(f"the glossary {names[0]!r} has no terms in {route.request.to}")
        headings = [await asyncio.to_thread(store.find, name) for name in names]
        for heading in headings:
            if languages not in heading.languages:
                raise InputError("the glossary {!r} has no dictionary from {} to {}".format(heading.name, *languages))
        return replace(route, stored=tuple((heading.id, heading.revision) for heading in headings))

    async def _detected(self, target: str, texts: Sequence[str]) -> str:
        """Among the languages that this server can translate from. Nothing, if that leaves no choice."""
        sources = {base_language(source) for source, to in self.languages if base_language(to) == base_language(target)}
        if len(sources) < 2 or not texts:
            return ""
        return (await asyncio.to_thread(detect, " ".join(texts), sources))[0]

    def _via(self, source: str, target: str) -> str | None:
        """The model into English, if none has the pair and English connects the two."""

        def having(first: str, second: str) -> list[str]:
            return [
                name for name, each in self._bundles.items() if fitting_pairs(each.manifest.languages, first, second)
            ]

        is_needed = source and base_language(source) != base_language(target) and not having(source, target)
        return next(iter(having(source, PIVOT)), None) if is_needed and having(PIVOT, target) else None

    def _aliases(self) -> dict[str, str]:
        """Clients that name the earlier default, as the command or the chart served it, get today's."""
        heirs = [name for name, bundle in self._bundles.items() if bundle.manifest.name == DEFAULT_MODEL]
        return {old: heirs[0] for old in _EARLIER_NAMES if heirs and old not in self._bundles}

    def has_formality(self, target: str, source: str | None = None) -> bool:
        fitting = (fitting_pairs(bundle.manifest.languages, source, target) for bundle in self._bundles.values())
        return any("informal" in pair.controls for pair in next(filter(None, fitting), [])[:1])

    def can_plan(self, route: Routed) -> bool:
        return (
            self._bundles[route.model].planner(PIVOT if route.via else route.languages[0], route.languages[1])
            is not None
        )

    async def listing(self, team: str) -> pb.ListModelsResponse:
        stored = await asyncio.to_thread(self.store.of(team).headings)
        response = pb.ListModelsResponse(glossaries=[*self.glossaries, *(heading.id for heading in stored)])
        for name, bundle in self._bundles.items():
            pairs = [pb.LanguagePair(source=source, target=target) for source, target in bundle.manifest.pairs]
            aliases = [old for old, heir in self._aliases().items() if heir == name]
            response.models.add(
                name=name, language_pairs=pairs, fingerprint=bundle.manifest.fingerprint, aliases=aliases
            )
        return response

    def model_for(self, source: str, target: str) -> str:
        by_name = {name: bundle.manifest.languages for name, bundle in self._bundles.items()}
        fitting = [(name, pair) for name, pairs in by_name.items() for pair in fitting_pairs(pairs, source, target)]
        offered = ", ".join(dict.fromkeys(f"{p.source} to {p.target}" for pairs in by_name.values() for p in pairs))
        if not fitting:
            asked = f"from {source!r} to {target!r}" if source else f"to {target!r}"
            raise InputError(f"unknown language: no model translates {asked}; there are {offered}")
        if not source and len({pair.source for _, pair in fitting}) > 1:
            raise InputError(
                f"the source language is needed (source_language, source or source_lang); there are {offered}"
            )
        return fitting[0][0]
