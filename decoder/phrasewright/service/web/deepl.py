"""DeepL's text API, and its lists of languages."""

import asyncio
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from starlette.routing import Route

from phrasewright.errors import InputError
from phrasewright.language.codes import language_name
from phrasewright.language.detection import language_if_sure
from phrasewright.service.web import deepl_documents, deepl_glossaries
from phrasewright.service.web.calls import Api, Backend, Call
from phrasewright.service.web.deepl_choices import Choices, Keyword, listed, names
from phrasewright.text.read.rough import blank_codes
from phrasewright_client import Segment
from phrasewright_client.request import Reading

_NO_LIMIT = 1_000_000_000_000  # DeepL's own figure for that
_TRANSLATING = ("translate_text", "translate_document")
_UNSUPPORTED = ("style_id", "custom_instructions", "translation_memory_id")
# DeepL's clients refuse these two without a region.
_REGIONS = {"EN": ["EN-GB", "EN-US"], "PT": ["PT-BR", "PT-PT"]}
_SENTENCES: dict[str, Literal["usual", "one", "every line", "punctuation"]] = {
    "": "usual",
    "0": "one",
    "1": "every line",
    "nonewlines": "punctuation",
}


_Names = Annotated[list[str], BeforeValidator(names), Field(max_length=1000)]


class _Fields(Choices):
    text: Annotated[list[str], BeforeValidator(listed), Field(min_length=1)]
    tag_handling: Annotated[Literal["", "xml", "html"], Keyword] = ""
    ignore_tags: _Names = Field(default=[])
    splitting_tags: _Names = Field(default=[])
    non_splitting_tags: _Names = Field(default=[])
    outline_detection: bool = True
    split_sentences: Annotated[Literal["", "0", "1", "nonewlines"], Keyword] = ""
    model_type: str = ""
    show_billed_characters: bool = False

    def reading(self) -> Reading:
        lists = (self.ignore_tags, self.splitting_tags, self.non_splitting_tags)
        ignored, splitting, joining = (frozenset(map(str.lower, names if self.tag_handling else ())) for names in lists)
        detects_outline = self.outline_detection and self.tag_handling == "xml"
        return Reading(ignored, splitting, joining, detects_outline, _SENTENCES[self.split_sentences])


async def translate(call: Call) -> dict[str, Any]:
    request = call.read(_Fields)
    if given := [name for name in _UNSUPPORTED if call.fields.get(name)]:
        raise InputError(f"{given[0]!r} is not supported")
    route = await request.route(call, request.reading())
    segments = [Segment(text, request.tag_handling or "text") for text in request.text]
    translations = []
    for text, result in zip(request.text, await call.translate(route, segments, "text"), strict=True):
        source = route.languages[0]
        if not request.source_lang:
            source = await asyncio.to_thread(language_if_sure, blank_codes(text), source)
        translation: dict[str, Any] = {"detected_source_language": source.upper(), "text": result.text}
        if request.show_billed_characters:
            translation["billed_characters"] = len(text)
        if request.model_type:
            translation["model_type_used"] = "latency_optimized"
        translations.append(translation)
    return {"translations": translations}


def _sides(pairs: list[tuple[str, str]]) -> tuple[list[str], list[str]]:
    targets = (code for _, target in pairs for code in _REGIONS.get(target.upper(), [target.upper()]))
    return list(dict.fromkeys(source.upper() for source, _ in pairs)), list(dict.fromkeys(targets))


async def languages(call: Call) -> list[dict[str, Any]]:
    sources, targets = _sides(call.backend.offer.languages)
    if (side := call.fields.get("type", "source")) not in ("source", "target"):
        raise InputError("type: expected source or target")
    if side == "source":
        return [{"language": code, "name": language_name(code)} for code in sources]
    return [
        {"language": code, "name": language_name(code), "supports_formality": call.backend.offer.has_formality(code)}
        for code in targets
    ]


async def languages_by_resource(call: Call) -> list[dict[str, Any]]:
    """Other resources, such as `write`, have no language."""
    offer, resource = call.backend.offer, call.fields.get("resource")
    if not resource:
        raise InputError("resource: expected translate_text or glossary")
    sources, targets = _sides(offer.languages if resource in _TRANSLATING else [])
    if resource == "glossary":
        pairs = deepl_glossaries.language_pairs(offer)
        sources, targets = ([pair[side].upper() for pair in pairs] for side in (0, 1))
    features = ["tag_handling", *["glossary"] * bool(offer.store.capacity)] if resource in _TRANSLATING else []
    return [
        {
            "lang": code[:2].lower() + code[2:] if code[2:3] == "-" else code.lower(),
            "name": language_name(code),
            "usable_as_source": code in sources,
            "usable_as_target": code in targets,
            "status": "stable",
            "features": {
                feature: {"status": "stable"}
                for feature in features
                + ["formality"] * bool(features and code in targets and offer.has_formality(code))
            },
        }
        for code in dict.fromkeys(sources + targets)
    ]


async def resources(call: Call) -> list[dict[str, Any]]:
    features = [
        {"name": "formality", "needs_target_support": True},
        {"name": "tag_handling", "needs_source_support": True, "needs_target_support": True},
        {"name": "glossary", "needs_source_support": True, "needs_target_support": True},
    ]
    return [*({"name": name, "features": features} for name in _TRANSLATING), {"name": "glossary", "features": []}]


async def usage(call: Call) -> dict[str, int]:
    return {"character_count": call.backend.metrics.characters[call.team], "character_limit": _NO_LIMIT}


def routes(backend: Backend) -> list[Route]:
    api = Api("deepl", "message", "auth_key", backend)
    # Version 1 is that of DeepL's plan for CAT tools.
    both_versions = [
        api.route("GET POST", f"/{version}/{handler.__name__}", handler)
        for version in ("v1", "v2")
        for handler in (translate, languages, usage)
    ]
    return [
        *both_versions,
        api.route("GET", "/v3/languages", languages_by_resource),
        api.route("GET", "/v3/languages/resources", resources),
        *deepl_glossaries.routes(api),
        *deepl_documents.routes(api),
    ]
