"""The profiles of prompts.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources

from phrasewright.errors import InputError


@dataclass(frozen=True)
class PromptProfile:
    names: str  # a pattern for the models that it is for
    parts: Sequence[str]
    system: str = ""
    system_with_instructions: str = ""
    pair: str = ""  # how a source and its translation are shown
    is_chat: bool = True
    chat_template: str = ""  # one of llama.cpp's, in the place of the model's own
    has_structured_form: bool = False
    language_names: Mapping[str, str] = field(default_factory=dict)


@cache
def prompt_profiles() -> dict[str, PromptProfile]:
    tables = tomllib.loads(resources.files("phrasewright.drafting").joinpath("prompts.toml").read_text("utf-8"))
    return {name: PromptProfile(**table) for name, table in tables.items()}


def profile_named(name: str) -> PromptProfile:
    if name.lower() not in prompt_profiles():
        raise InputError(f"there is no prompt {name[:40]!r}; there are {', '.join(prompt_profiles())}")
    return prompt_profiles()[name.lower()]


def profile_for(model: str, chosen: str = "") -> PromptProfile:
    if chosen:
        return profile_named(chosen)
    name = model.replace("\\", "/").rpartition("/")[2].lower()
    return next(each for each in prompt_profiles().values() if re.search(each.names, name))
