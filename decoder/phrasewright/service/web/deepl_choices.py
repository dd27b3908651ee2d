"""The fields that DeepL's requests for text and for documents share."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from phrasewright.errors import InputError
from phrasewright.service.processes.messages import CheckedRequest
from phrasewright.service.web.calls import Call
from phrasewright_client.request import USUAL, Reading, Request

_FORMALITIES = {"more": "formal", "less": "informal"}


def listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def names(value: object) -> object:
    items = listed(value)
    if not isinstance(items, list) or not all(isinstance(each, str) for each in items):
        return items
    return ",".join(items).replace(",", " ").split()


Keyword = BeforeValidator(lambda value: str(int(value) if isinstance(value, bool) else value).lower())


class Choices(BaseModel):
    target_lang: str = Field(min_length=1)
    source_lang: str = ""
    formality: Annotated[Literal["", "default", "more", "less", "prefer_more", "prefer_less"], Keyword] = ""
    glossary_id: str = ""
    glossary_ids: Annotated[list[str], BeforeValidator(names), Field(max_length=5)] = []
    syntax: str = ""  # our own

    async def route(self, call: Call, reading: Reading = USUAL) -> CheckedRequest:
        request = Request(self.target_lang, self.source_lang, syntax=self.syntax, reading=reading)
        route = await call.route(request, [name for name in (self.glossary_id, *self.glossary_ids) if name])
        if call.backend.offer.has_formality(route.request.to, route.request.source):
            return route.changed(formality=_FORMALITIES.get(self.formality.removeprefix("prefer_"), request.formality))
        if self.formality in _FORMALITIES:
            raise InputError(
                "'formality' is not supported for given 'target_lang'; prefer_more and prefer_less fall back"
            )
        return route
