"""DeepL's glossary API. Version 2 shows a glossary as its first dictionary."""

import asyncio
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from phrasewright.errors import InputError, UnknownNameError
from phrasewright.language.codes import base_language
from phrasewright.service.glossaries.store import Content, Dictionaries, GlossaryStore, Heading, Languages
from phrasewright.service.offer import Offer
from phrasewright.service.statuses import UnauthenticatedError
from phrasewright.service.web.calls import Api, Call, Handler
from phrasewright.service.web.entries import read_entries


class _Languages(BaseModel):
    source_lang: str = Field(max_length=50)
    target_lang: str = Field(max_length=50)

    @property
    def pair(self) -> Languages:
        return base_language(self.source_lang), base_language(self.target_lang)


class _Dictionary(_Languages):
    entries: str
    entries_format: Annotated[Literal["tsv", "csv"], BeforeValidator(lambda value: str(value).lower())] = "tsv"


class _Named(BaseModel):
    name: str
    shared: bool = False  # our own


class _New(_Named):
    dictionaries: list[_Dictionary] = Field(min_length=1)


class _Changes(BaseModel):
    name: str | None = None
    shared: bool | None = None
    dictionaries: list[_Dictionary] = []


def language_pairs(offer: Offer) -> list[Languages]:
    pairs = offer.languages if offer.store.capacity else []
    return list(dict.fromkeys((base_language(source), base_language(target)) for source, target in pairs))


def _read(call: Call, dictionaries: list[_Dictionary]) -> Dictionaries:
    read: Dictionaries = {}
    for each in dictionaries:
        call.backend.offer.check_pair(*each.pair)
        if each.pair in read:
            raise InputError("dictionaries: two are from {} to {}".format(*each.pair))
        read[each.pair] = read_entries(each.entries, each.entries_format, each.pair)
    return read


def _store(call: Call) -> GlossaryStore:
    return call.backend.offer.store.of(call.team)


def _id(call: Call) -> str:
    return str(call.request.path_params["id"])


def _dictionary_info(source: str, target: str, count: int) -> dict[str, Any]:
    return {"source_lang": source, "target_lang": target, "entry_count": count}


def _info(call: Call, heading: Heading) -> dict[str, Any]:
    info = {
        "glossary_id": heading.id,
        "name": heading.name,
        "creation_time": f"{heading.created:%Y-%m-%dT%H:%M:%S.%fZ}",
        **({"shared": True} if heading.shared else {}),
    }
    if _is_v2(call):
        return {**info, "ready": True, **_dictionary_info(*heading.dictionaries[0])}
    return {**info, "dictionaries": [_dictionary_info(*each) for each in heading.dictionaries]}


def _is_v2(call: Call) -> bool:
    return call.request.url.path.startswith("/v2/")


def _dictionary(dictionaries: Dictionaries, pair: Languages) -> dict[str, str]:
    if pair not in dictionaries:
        raise UnknownNameError("the glossary has no dictionary from {} to {}".format(*pair))
    return dictionaries[pair]


def glossary_language_pairs(call: Call) -> dict[str, Any]:
    pairs = language_pairs(call.backend.offer)
    return {"supported_languages": [{"source_lang": source, "target_lang": target} for source, target in pairs]}


def list_glossaries(call: Call) -> dict[str, Any]:
    headings = _store(call).headings()
    return {"glossaries": [_info(call, heading) for heading in headings if heading.dictionaries or not _is_v2(call)]}


def create_glossary(call: Call) -> Response:
    dictionaries = [call.read(_Dictionary)] if _is_v2(call) else call.read(_New).dictionaries
    named = call.read(_Named)
    heading = _store(call).create(Content(named.name, _read(call, dictionaries), named.shared))
    return JSONResponse(_info(call, heading), 201)


def get_glossary(call: Call) -> dict[str, Any]:
    heading = _store(call).heading(_id(call))
    if _is_v2(call) and not heading.dictionaries:
        raise UnknownNameError("the glossary has no dictionary left")
    return _info(call, heading)


def get_entries(call: Call) -> Response:
    _, dictionaries = _store(call).read(_id(call))
    pair = next(iter(dictionaries), ("any language", "another")) if _is_v2(call) else call.read(_Languages).pair
    text = "\n".join(f"{source}\t{target}" for source, target in _dictionary(dictionaries, pair).items())
    if _is_v2(call):
        return Response(text, media_type="text/tab-separated-values")
    dictionary = {"source_lang": pair[0], "target_lang": pair[1], "entries": text, "entries_format": "tsv"}
    return JSONResponse({"dictionaries": [dictionary]})


def edit_glossary(call: Call) -> dict[str, Any]:
    changes = call.read(_Changes)
    added = _read(call, changes.dictionaries)

    def edit(content: Content) -> None:
        content.name = content.name if changes.name is None else changes.name
        content.shared = content.shared if changes.shared is None else changes.shared
        for pair, entries in added.items():
            content.dictionaries.setdefault(pair, {}).update(entries)

    return _info(call, _store(call).change(_id(call), edit))


def replace_dictionary(call: Call) -> dict[str, Any]:
    new = _read(call, [call.read(_Dictionary)])
    _store(call).change(_id(call), lambda content: content.dictionaries.update(new))
    ((pair, entries),) = new.items()
    return _dictionary_info(*pair, len(entries))


def delete_dictionary(call: Call) -> Response:
    pair = call.read(_Languages).pair

    def edit(content: Content) -> None:
        _dictionary(content.dictionaries, pair)
        del content.dictionaries[pair]

    _store(call).change(_id(call), edit)
    return Response(status_code=204)


def delete_glossary(call: Call) -> Response:
    _store(call).delete(_id(call))
    return Response(status_code=204)


def _in_thread(handler: Callable[[Call], Any]) -> Handler:
    """A slow volume must not stall the translations."""

    @wraps(handler)
    async def run(call: Call) -> Any:
        # Without tokens, any web page could otherwise post a form to a server on its reader's machine.
        headers = call.request.headers
        if headers.get("sec-fetch-site") == "cross-site" and headers.get("origin") not in call.backend.origins:
            raise UnauthenticatedError("another site's page may not use the glossaries")
        return await asyncio.to_thread(handler, call)

    return run


def routes(api: Api) -> list[Route]:
    shared = [
        ("GET", "", list_glossaries),
        ("POST", "", create_glossary),
        ("GET", "/{id}", get_glossary),
        ("DELETE", "/{id}", delete_glossary),
        ("GET", "/{id}/entries", get_entries),
    ]
    table = [(method, f"/{v}/glossaries{path}", handler) for v in ("v2", "v3") for method, path, handler in shared] + [
        ("GET", "/v2/glossary-language-pairs", glossary_language_pairs),
        ("PATCH", "/v3/glossaries/{id}", edit_glossary),
        ("PUT", "/v3/glossaries/{id}/dictionaries", replace_dictionary),
        ("DELETE", "/v3/glossaries/{id}/dictionaries", delete_dictionary),
    ]
    return [api.route(method, path, _in_thread(handler)) for method, path, handler in table]
