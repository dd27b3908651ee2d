"""The models and glossaries on offer. A request chooses among them by name."""

import asyncio
import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from phrasewright.bundle import Bundle
from phrasewright.drafting.settings import DraftSettings
from phrasewright.errors import InputError
from phrasewright.language.codes import ANY_LANGUAGE, base_language, closest_variant, fitting_pairs, is_language_code
from phrasewright.language.detection import detect
from phrasewright.running.models.router import FixedModels, find_route
from phrasewright.running.pivot import PIVOT
from phrasewright.service.glossaries.named_glossaries import NamedGlossaries
from phrasewright.service.glossaries.store import MAX_NAME_BYTES, GlossaryStore
from phrasewright.service.processes.messages import CheckedRequest
from phrasewright.text.read.rough import blank_codes
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client import wire
from phrasewright_client.request import Request
from phrasewright_client.segments import Catalog, Model

# Names from a request come back in error messages, which travel in a header of limited size.
_LONGEST_NAME = 200


class Offer:
    def __init__(
        self,
        bundles: dict[str, Bundle],
        glossaries: NamedGlossaries,
        store: GlossaryStore,
        drafts: DraftSettings | None = None,
        local: Collection[str] = (),
    ) -> None:
        """`local` are the names of GGUF models, which take any language that no bundle has."""
        self._drafts = drafts or DraftSettings()
        self._local = list(local)
        self._bundles = bundles
        self._models = FixedModels(bundles)
        self._defaults = glossaries.defaults
        self.store = store
        self.glossaries = glossaries.loaded  # those that the search processes have
        pairs = dict.fromkeys(pair for bundle in bundles.values() for pair in bundle.manifest.pairs)
        into, onward = [s for s, t in pairs if t == PIVOT], [t for s, t in pairs if s == PIVOT]
        pairs |= dict.fromkeys((source, target) for source in into for target in onward if source != target)
        self.languages = [pair for pair in pairs if ANY_LANGUAGE not in pair]
        if not bundles:
            self.languages = [(glossaries.source, target) for target in glossaries.targets]

    async def route(self, request: Request, team: str, texts: Sequence[str] = ()) -> CheckedRequest:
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
        if source.lower() == "auto":
            source = await self._detected(request.to, texts)
        route = self._routed(request, source)
        return await self.with_glossaries(route, team, [request.glossary] if request.glossary else [])

    def _routed(self, request: Request, source: str) -> CheckedRequest:
        endpoint = self._drafts.endpoint
        if request.model in self._local:
            return self._to_drafts_alone(request, source, request.model)
        if not self._bundles and not self._local:
            return self._to_drafts_alone(request, source, endpoint.model if endpoint else "")
        if self._local and not request.model and not self._models.for_pair(source or PIVOT, request.to):
            return self._to_drafts_alone(request, source, self._local[0])
        return self._to_a_model(request, source)

    def _to_drafts_alone(self, request: Request, source: str, model: str) -> CheckedRequest:
        if bad := [code for code in (source or PIVOT, request.to) if not is_language_code(code)]:
            raise InputError(f"unknown language: {bad[0]!r} is not a code such as de or de-DE")
        listed = closest_variant(request.to, [target for _, target in self.languages])
        to = listed if listed and listed.lower() == request.to.lower() else request.to
        return CheckedRequest(replace(request, model=model, source=source or PIVOT, to=to, glossary=None), "")

    def _to_a_model(self, request: Request, source: str) -> CheckedRequest:
        *through, last = find_route(self._models, replace(request, source=source or None))
        pair = last.bundle.pair(last.request.source, last.request.to)
        if not through and pair.source != ANY_LANGUAGE:
            source = pair.source
        checked = replace(request, model=last.name, source=source, to=pair.target, glossary=None, variant=request.to)
        return CheckedRequest(checked, last.bundle.manifest.fingerprint, via=through[0].name if through else None)

    async def with_glossaries(
        self, route: CheckedRequest, team: str, names: Sequence[str], or_default: bool = False
    ) -> CheckedRequest:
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
        return (await asyncio.to_thread(detect, blank_codes(" ".join(texts)), sources))[0]

    def check_pair(self, source: str, target: str) -> None:
        if self._bundles and not self._local:
            find_route(self._models, Request(target, source))

    def has_formality(self, target: str, source: str | None = None) -> bool:
        if not self._bundles:
            return True
        fitting = (fitting_pairs(bundle.manifest.languages, source, target) for bundle in self._bundles.values())
        return any("informal" in pair.controls for pair in next(filter(None, fitting), [])[:1])

    def can_plan(self, route: CheckedRequest) -> bool:
        return route.model in self._bundles and (
            self._bundles[route.model].planner(PIVOT if route.via else route.languages[0], route.languages[1])
            is not None
        )

    async def catalog(self, team: str, allows_drafts: bool = False) -> Catalog:
        stored = await asyncio.to_thread(self.store.of(team).headings)
        revisions = await asyncio.to_thread(_revisions, self.glossaries)
        # In the order in which a name is looked up, the last first.
        revisions = {each.name: each.revision for each in stored} | revisions
        revisions |= {each.name: each.revision for each in stored if each.team == team}
        revisions |= {each.id: each.revision for each in stored}
        models = (
            Model(name, tuple(each.manifest.pairs), each.manifest.fingerprint, each.manifest.tables)
            for name, each in self._bundles.items()
        )
        writers = [*self._local, *([self._drafts.endpoint.model] if self._drafts.endpoint and allows_drafts else [])]
        drafts = hashlib.sha256(self._drafts.identity(" ".join(writers)).encode()).hexdigest()[:16] if writers else ""
        return Catalog(tuple(models), (*self.glossaries, *(each.id for each in stored)), revisions, drafts)


def _revisions(loaded: dict[str, dict[str, Glossary]]) -> dict[str, str]:
    return {name: "-".join(each._revision for each in by_target.values()) for name, by_target in loaded.items()}
