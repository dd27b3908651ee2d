"""The options for drafts. They come from the command line or the environment, and never from a project's files."""

import argparse
import json
import os
from collections.abc import Mapping
from pathlib import Path

from phrasewright.cli.arguments import share
from phrasewright.drafting.profiles import prompt_profiles
from phrasewright.drafting.settings import DEFAULT_BELOW, Address, DraftSettings, is_judge_off
from phrasewright.errors import InputError


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def add_draft_arguments(parser: argparse.ArgumentParser, has_an_end: bool = True) -> None:
    about = "The first two may be in PHRASEWRIGHT_DRAFT_URL and _MODEL. The key is read from PHRASEWRIGHT_DRAFT_KEY."
    group = parser.add_argument_group("drafts from a language model", about)
    group.add_argument("--draft-url", metavar="URL", help="an OpenAI-compatible endpoint, ending in /v1")
    group.add_argument("--draft-model", metavar="NAME", help="the model to ask there")
    group.add_argument("--draft-key-file", type=Path, metavar="FILE", help="a file that holds the endpoint's key")
    below = f"send only the strings that our model is less confident of (default: {DEFAULT_BELOW})"
    group.add_argument("--draft-below", type=share, metavar="P", help=below)
    group.add_argument("--draft-only", action="store_true", help="use no translation model, and only drafts")
    prompts = f"the kind of prompt: {', '.join(prompt_profiles())} (default: by the model's name)"
    group.add_argument("--draft-prompt", metavar="NAME", help=prompts)
    parameter = "add a parameter to each request, such as reasoning_effort=low; null takes one out; repeatable"
    group.add_argument("--draft-parameter", action="append", metavar="NAME=VALUE", help=parameter)
    group.add_argument("--no-judge", action="store_true", help="do not load the model that checks a text's meaning")
    if has_an_end:
        group.add_argument("--max-drafts", type=count, metavar="N", help="send at most this many strings")


def draft_settings(arguments: argparse.Namespace) -> DraftSettings:
    return DraftSettings(
        _endpoint(arguments),
        DEFAULT_BELOW if arguments.draft_below is None else arguments.draft_below,
        arguments.draft_only,
        getattr(arguments, "max_drafts", None),
        getattr(arguments, "instructions", ""),
        arguments.draft_prompt or "",
        dict(map(_parameter, arguments.draft_parameter or ())),
        uses_judge=not arguments.no_judge and not is_judge_off(),
    )


def _endpoint(arguments: argparse.Namespace) -> Address | None:
    url = arguments.draft_url or os.environ.get("PHRASEWRIGHT_DRAFT_URL", "").strip()
    if not url:
        if arguments.draft_model or arguments.draft_below is not None:
            raise InputError("drafts need --draft-url")
        return None
    key = os.environ.get("PHRASEWRIGHT_DRAFT_KEY", "")
    if arguments.draft_key_file:
        key = arguments.draft_key_file.read_text("utf-8-sig", errors="replace")
    return Address(url, arguments.draft_model or os.environ.get("PHRASEWRIGHT_DRAFT_MODEL", "").strip(), key.strip())


def _parameter(text: str) -> tuple[str, object]:
    """A value that is no JSON is a string."""
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise InputError(f"--draft-parameter: expected NAME=VALUE, not {text[:60]!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def drafts_in_words(counts: Mapping[str, int]) -> str:
    outcomes = ", ".join(f"{counts.get(name, 0)} {name}" for name in ("kept", "repaired", "dropped"))
    details = [
        f"{counts[name]} {name}"
        for name in ("asked again", "mended by links", "stopped by the judge")
        if counts.get(name)
    ]
    outcomes += f" ({', '.join(details)})" if details else ""
    return f"Drafts: {outcomes}; {counts.get('tokens', 0):,} tokens"
