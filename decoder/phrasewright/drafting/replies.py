"""Reads what an endpoint answers: a completion, or an error in one of the shapes that providers use."""

import json
from typing import NamedTuple

from pydantic import BaseModel, Field, JsonValue, ValidationError

_CUT_OFF = ("length", "content_filter", "abort", "error")


class Reply(NamedTuple):
    text: str
    is_whole: bool
    tokens: int
    was_thinking: bool = False  # when it was cut off


class ProviderError(NamedTuple):
    message: str
    parameter: str = ""
    status: int = 0  # that it names itself, as within a reply of status 200


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    reasoning: JsonValue = None
    reasoning_content: JsonValue = None


class _Choice(BaseModel):
    message: _Message | None = None
    text: str | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(0, ge=0, lt=10**8)
    completion_tokens: int = Field(0, ge=0, lt=10**8)
    total_tokens: int = Field(0, ge=0, lt=10**9)
    completion_tokens_details: dict[str, JsonValue] | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_reply(data: bytes) -> Reply | None:
    try:
        completion = _Completion.model_validate_json(data)
    except ValidationError:
        return None
    choice = completion.choices[0]
    usage = completion.usage or _Usage.model_validate({})
    message = choice.message or _Message(content=choice.text)
    content = message.content or ""
    text = content if isinstance(content, str) else "".join(part.text or "" for part in content if part.type == "text")
    tokens = usage.prompt_tokens + usage.completion_tokens
    # Gemini counts its thoughts only in the total.
    has_counted_thoughts = (usage.completion_tokens_details or {}).get(
        "reasoning_tokens"
    ) or usage.total_tokens > tokens
    has_thoughts = (
        message.reasoning or message.reasoning_content or has_counted_thoughts or "<think>" in text or not text
    )
    was_thinking = choice.finish_reason == "length" and bool(has_thoughts)
    return Reply(text, choice.finish_reason not in _CUT_OFF, max(tokens, usage.total_tokens), was_thinking)


def read_error(data: bytes) -> ProviderError | None:
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return None
    found = found[0] if isinstance(found, list) and found else found
    if not isinstance(found, dict):
        return None
    choices = found.get("choices")
    first = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    error = (
        found.get("error") or first.get("error") or (None if choices else found.get("detail") or found.get("message"))
    )
    if not isinstance(error, dict):
        return ProviderError(str(error)) if error else None
    status = error.get("code")
    return ProviderError(
        str(error.get("message", "")), str(error.get("param") or ""), status if isinstance(status, int) else 0
    )
