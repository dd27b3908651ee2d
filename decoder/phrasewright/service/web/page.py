"""The page at /, and the call that it makes. The review page's code draws the answer."""

import asyncio
import html
from dataclasses import replace
from importlib import resources
from pathlib import PurePath
from string import Template
from typing import Literal, cast
from urllib.parse import quote

from pydantic import BaseModel, Field
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from phrasewright.errors import InputError
from phrasewright.files.checking import analysis_of
from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.registry import SUFFIXES
from phrasewright.files.terms.csv_rows import csv_rows
from phrasewright.jobs.review.page import page_parts
from phrasewright.jobs.review.reasons import MAY_CHANGE_THE_MEANING, Reason, reasons
from phrasewright.jobs.review.rows import cells
from phrasewright.language.codes import base_language, language_name
from phrasewright.language.locale_names import SLOT, language_slots
from phrasewright.language.scripts import script_pattern
from phrasewright.running.plans import MAX_PLANS
from phrasewright.service.web.calls import Api, Backend, Call
from phrasewright.service.web.uploads import Upload
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, Markup, Segment, Term, Translation

_WARNINGS_SHOWN = 3
_FILES = resources.files("phrasewright.service.web")


class _Choices(BaseModel):
    terms: str = Field("", max_length=100_000)
    languages: str  # the source, a space and the target
    formality: Formality | Literal[""] = ""

    def request(self) -> Request:
        source, _, target = self.languages.partition(" ")
        return Request(target, source, formality=self.formality or None)


class _Fields(_Choices):
    text: str
    markup: Markup
    plans: int = Field(ge=0, le=MAX_PLANS)


def _terms(text: str) -> list[Term]:
    """Every line is a term, even one that looks like a header."""
    terms = []
    for line, row in csv_rows(text):
        if len(row) < 2 or [cell.lower() for cell in row[2:]] not in ([], ["exact"], ["forbidden"]):
            raise InputError(f"terms, line {line}: write a source and a target, as in computer,Rechner")
        terms.append(cast(Term, (*row[:2], *map(str.lower, row[2:]))))
    return terms


def _rows(segment: Segment, translation: Translation, languages: tuple[str, str]) -> str:
    rows = []
    as_typed = replace(segment, markup="text")  # so that its entities are shown as they are written
    for index, each in enumerate(translation.alternatives or [translation]):
        heading = " · ".join([f"Alternative {index}" if index else "Best", *[f"plan {each.plan}"] * bool(each.plan)])
        found = [
            *(Reason("warning", warning) for warning in each.warnings),
            *reasons(Unit(segment, 0), each, languages, False),
        ]
        if index:
            found.append(MAY_CHANGE_THE_MEANING)
        button = f'<div class="actions"><button data-copy="{html.escape(each.text)}">Copy</button></div>'
        rows.append(
            f'<tr class="{"alternative" if index else "best"}" tabindex="0"><th '
            f'scope="row">{html.escape(heading)}{button}</th>'
            f"{cells(as_typed, each, found, languages)}</tr>"
        )
    return "".join(rows)


async def show(call: Call) -> HTMLResponse:
    choices = "".join(
        f'<option value="{html.escape(" ".join(pair))}">{html.escape(" → ".join(map(language_name, pair)))}</option>'
        for pair in call.backend.offer.languages
    )
    parts = page_parts(_FILES.joinpath("page.js").read_text("utf-8"))
    fields = {
        "languages": choices,
        "key_hidden": "" if call.backend.access.token_file else "hidden",
        "suffixes": ",".join(SUFFIXES),
    }
    policy = f"{parts['policy']}; connect-src 'self'; form-action 'none'; frame-ancestors 'none'; base-uri 'none'"
    page = Template(_FILES.joinpath("page.html").read_text("utf-8")).substitute(parts | fields)
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})


async def translate(call: Call) -> dict[str, str]:
    request = call.read(_Fields)
    route = await call.route(replace(request.request(), plans=request.plans))
    segment = Segment(request.text, request.markup, await asyncio.to_thread(_terms, request.terms))
    (translation,) = await call.translate(route, [segment], "text")
    note = ""
    found = max(len(translation.alternatives) - 1, 0)
    if _is_in_another_script(segment, route.languages[0]):
        note = f"This text does not seem to be in {language_name(route.languages[0])}, so it was not translated."
        translation = replace(translation, confidence=None, alternatives=())
    elif request.plans and not route.request.plans:
        note = "This model has no planner for these languages."
    elif found < request.plans - 1:
        note = f"Translated. Of the {request.plans - 1} alternatives that you asked for, {found} could be found."
    return {"rows": await asyncio.to_thread(_rows, segment, translation, route.languages), "note": note}


def _is_in_another_script(segment: Segment, language: str) -> bool:
    words = analysis_of(Unit(segment, 0)).prose.words
    return 2 * sum(not script_pattern(language).search(word.text) for word in words) > len(words)


async def translate_file(call: Call) -> Response:
    request = call.read(_Choices)
    terms = await asyncio.to_thread(_terms, request.terms)
    route = await call.route(request.request())
    upload = await call.translated_file(route, terms)
    upload.name = _name_of_translation(upload.name, *route.languages)
    call.backend.uploads.discard(upload.id)
    response = upload.download()
    response.headers["Phrasewright-Summary"] = quote(_summary(upload), errors="replace")
    return response


def _summary(upload: Upload) -> str:
    if not upload.translated:
        return "Nothing was translated, since the file has no text that lacks a translation."
    lines = [f"Translated {upload.translated:,} segment{'s' * (upload.translated != 1)}."]
    lines += [f"Warning, {warning}" for warning in upload.warnings[:_WARNINGS_SHOWN]]
    if len(upload.warnings) > _WARNINGS_SHOWN:
        lines.append("There are more warnings. `phrasewright translate` prints all of them.")
    return "\n".join(lines)


def _name_of_translation(name: str, source: str, to: str) -> str:
    """`en.json` becomes `de.json`, and `notes.md` becomes `notes.de.md`."""
    for pattern, language in language_slots(name):
        if base_language(language) == base_language(source):
            return pattern.replace(SLOT, to)
    path = PurePath(name)
    if path.suffix == ".xcstrings" or any(base_language(each) == base_language(to) for _, each in language_slots(name)):
        return name
    return f"{path.stem}.{to}{'.po' if path.suffix == '.pot' else path.suffix}"


def routes(backend: Backend) -> list[Route]:
    api = Api("page", "error", "api_key", backend)
    return [
        api.route("GET", "/", show, needs_token=False),
        api.route("POST", "/", translate),
        api.route("POST", "/file", translate_file, takes_file=True),
    ]
