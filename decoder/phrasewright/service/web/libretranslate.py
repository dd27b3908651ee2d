"""LibreTranslate's API."""

import asyncio
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field
from starlette.responses import Response
from starlette.routing import Route

from phrasewright.language.codes import language_name
from phrasewright.language.detection import detect
from phrasewright.running.plans import MAX_PLANS
from phrasewright.service.web.calls import Api, Backend, Call
from phrasewright.text.read.rough import blank_codes
from phrasewright_client import Segment
from phrasewright_client.request import Request


class _Languages(BaseModel):
    source: Annotated[str, AfterValidator(lambda code: "" if code.lower() == "auto" else code)] = ""
    target: str = Field(min_length=1)
    syntax: str = ""  # our own


class _Fields(_Languages):
    q: str | list[str]
    format: Annotated[Literal["text", "html"], BeforeValidator(lambda value: str(value or "text").lower())] = "text"
    alternatives: Annotated[int, BeforeValidator(lambda value: value or 0), Field(ge=0, lt=MAX_PLANS)] = 0


async def languages(call: Call) -> list[dict[str, Any]]:
    """Weblate looks for a target among the codes too."""
    pairs = call.backend.offer.languages
    return [
        {"code": code, "name": language_name(code), "targets": [target for source, target in pairs if source == code]}
        for code in dict.fromkeys(code for pair in pairs for code in pair)
    ]


async def translate(call: Call) -> dict[str, Any]:
    request = call.read(_Fields)
    source = request.source
    route = await call.route(
        Request(request.target, source, plans=request.alternatives and request.alternatives + 1, syntax=request.syntax)
    )
    texts = [request.q] if isinstance(request.q, str) else request.q
    translations = await call.translate(route, [Segment(text, request.format) for text in texts], "q")
    answer: dict[str, list[Any]] = {"translatedText": [translation.text for translation in translations]}
    if not source:
        answer["detectedLanguage"] = await asyncio.to_thread(lambda: [_detected(text) for text in texts])
    if request.alternatives:
        answer["alternatives"] = [[other.text for other in each.alternatives[1:]] for each in translations]
    return {name: values[0] for name, values in answer.items()} if isinstance(request.q, str) else answer


class _Text(BaseModel):
    q: str


async def detect_language(call: Call) -> list[dict[str, Any]]:
    return [await asyncio.to_thread(_detected, call.read(_Text).q)]


def _detected(text: str) -> dict[str, Any]:
    language, probability = detect(blank_codes(text))
    return {"confidence": round(100 * probability), "language": language}


async def translate_file(call: Call) -> dict[str, str]:
    request = call.read(_Languages)
    upload = await call.translated_file(await call.route(Request(request.target, request.source)))
    name = quote(upload.name, safe="", errors="replace")
    return {"translatedFileUrl": f"{call.request.base_url}download_file/{upload.id}.{upload.key}.{name}"}


async def download_file(call: Call) -> Response:
    upload_id, key, *_ = [*str(call.request.path_params["name"]).split("."), ""]
    return call.backend.uploads.find(call.owner, upload_id, key).download()


def routes(backend: Backend) -> list[Route]:
    api = Api("libretranslate", "error", "api_key", backend)
    return [
        api.route("GET POST", "/languages", languages, needs_token=False),
        api.route("POST", "/translate", translate),
        api.route("POST", "/detect", detect_language),
        api.route("POST", "/translate_file", translate_file, takes_file=True),
        api.route("GET", "/download_file/{name}", download_file),
    ]
