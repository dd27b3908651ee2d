"""The JSON Lines form of segments and translations."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, cast

from pydantic import BaseModel, BeforeValidator, Field, JsonValue, ValidationError

from phrasewright.errors import InputError, first_problem
from phrasewright_client.segments import Markup, Segment, Term, Translation

_PLAN = re.compile(r"[1-9]\d?(-[1-9]\d?)+")


class _Request(BaseModel):
    """Other keys are ignored, so that records may carry their own."""

    text: str
    markup: Annotated[Markup | None, BeforeValidator(lambda value: value.lower() if type(value) is str else value)] = (
        None
    )
    terms: list[Annotated[tuple[str, ...], Field(min_length=2, max_length=3)]] | None = None
    plan: JsonValue = None
    formality: JsonValue = None
    syntax: JsonValue = None
    draft: JsonValue = None
    key: JsonValue = None
    note: JsonValue = None
    max_length: Annotated[int, Field(ge=0, lt=2**31), BeforeValidator(lambda value: value or 0)] = 0

    @property
    def forced_plan(self) -> str:
        """Anything of another shape is taken for a key of the record's own."""
        return self.plan if isinstance(self.plan, str) and all(map(_PLAN.fullmatch, self.plan.split())) else ""


def parse_segment(line: str, markup: Markup) -> Segment:
    if not line.strip():
        return Segment("")
    try:
        request = _Request.model_validate_json(line)
    except ValidationError as error:
        raise InputError(first_problem(error).replace("at line 1 column", "at column")) from error
    # The glossary checks the third part.
    terms = [(*term[:2], *(mark.lower() for mark in term[2:])) for term in request.terms or ()]
    return Segment(
        request.text,
        request.markup or markup,
        cast(list[Term], terms) or (),
        plan=request.forced_plan,
        formality=str(request.formality or ""),
        syntax=str(request.syntax or ""),
        draft=request.draft if isinstance(request.draft, str) else "",  # a record's own may be a flag
        key=str(request.key or ""),
        note=str(request.note or ""),
        max_length=request.max_length,
    )


def format_translation(translation: Translation, is_doubtful: bool = False, reasons: Sequence[object] = ()) -> str:
    more: dict[str, object] = {"doubtful": is_doubtful, "reasons": reasons}
    return _line(translation_record(translation) | {name: value for name, value in more.items() if value})


def translation_record(translation: Translation) -> dict[str, object]:
    record: dict[str, object] = {
        "text": translation.text,
        "score": round(translation.score, 4),
        "warnings": translation.warnings,
        "alignment": [asdict(link) for link in translation.alignment],
    }
    if translation.confidence is not None:
        record["confidence"] = round(translation.confidence, 4)
    record |= draft_fields(translation)
    if translation.alternatives:
        alternatives = [{"text": each.text, "plan": each.plan} for each in translation.alternatives]
        return record | {"plan": translation.plan, "alternatives": alternatives}
    return record | ({"plan": translation.plan} if translation.plan else {})


def draft_fields(translation: Translation) -> dict[str, object]:
    fields = {name: getattr(translation, name) for name in ("draft", "draft_reason", "draft_tokens")}
    return {name: value for name, value in fields.items() if value}


def format_error(message: str) -> str:
    return _line({"error": message})


def _line(record: dict[str, object]) -> str:
    # Some readers also end a line at these three characters.
    return json.dumps(record, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})
