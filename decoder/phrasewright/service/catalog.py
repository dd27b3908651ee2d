"""The models and glossaries that were loaded at start. A request chooses among them by name, and can add none."""

from collections.abc import Collection

from phrasewright.alternatives import check_plans
from phrasewright.bundle import Bundle
from phrasewright.errors import InputError
from phrasewright.languages import fitting_pairs
from phrasewright.service.messages import Route
from phrasewright.translator import DEFAULT_BEAM, search_settings
from phrasewright_client import wire
from phrasewright_client.v1 import translation_pb2 as pb

# Names from a request come back in error messages, which travel in a header of limited size.
_LONGEST_NAME = 200


class UnknownNameError(InputError):
    """No model or glossary has this name."""


class Catalog:
    def __init__(self, bundles: dict[str, Bundle], glossaries: Collection[str]) -> None:
        self._bundles, self._glossaries = bundles, glossaries

    def route(self, request: pb.TranslateRequest) -> Route:
        if (
            max(map(len, (request.model, request.glossary, request.source_language, request.target_language)))
            > _LONGEST_NAME
        ):
            raise InputError(f"a name or language has more than {_LONGEST_NAME} characters")
        if not request.target_language:
            raise InputError("target_language is required")
        if len(request.segments) > wire.MAX_SEGMENTS:
            raise InputError(f"the call has {len(request.segments):,} segments; the limit is {wire.MAX_SEGMENTS:,}")
        if request.model and request.model not in self._bundles:
            raise UnknownNameError(f"no model is named {request.model!r}; there are: {', '.join(self._bundles)}")
        if request.glossary and request.glossary not in self._glossaries:
            raise UnknownNameError(f"no glossary is named {request.glossary!r}; ListModels gives the names")
        model = request.model or self._model_for(request.source_language, request.target_language)
        bundle = self._bundles[model]
        pair = bundle.pair(request.source_language, request.target_language)
        beam, options = request.beam or DEFAULT_BEAM, wire.read_option_sources(request.option_sources)
        search_settings(bundle, pair.source, pair.target, beam, options)
        check_plans(bundle, pair.source, pair.target, request.plans)
        return Route(model, pair.source, pair.target, request.glossary or None, beam, options, request.plans)

    def listing(self) -> pb.ListModelsResponse:
        response = pb.ListModelsResponse(glossaries=self._glossaries)
        for name, bundle in self._bundles.items():
            pairs = [pb.LanguagePair(source=pair.source, target=pair.target) for pair in bundle.manifest.languages]
            response.models.add(name=name, language_pairs=pairs, fingerprint=bundle.manifest.fingerprint)
        return response

    def _model_for(self, source: str, target: str) -> str:
        by_name = {name: bundle.manifest.languages for name, bundle in self._bundles.items()}
        fitting = [(name, pair) for name, pairs in by_name.items() for pair in fitting_pairs(pairs, source, target)]
        offered = ", ".join(dict.fromkeys(f"{p.source} to {p.target}" for pairs in by_name.values() for p in pairs))
        if not fitting:
            asked = f"from {source!r} to {target!r}" if source else f"to {target!r}"
            raise InputError(f"unknown language: no model translates {asked}; there are {offered}")
        if not source and len({pair.source for _, pair in fitting}) > 1:
            raise InputError(f"source_language is needed; there are {offered}")
        return fitting[0][0]
