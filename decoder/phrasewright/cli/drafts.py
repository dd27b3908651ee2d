"""The options for drafts. They come from the command line or the environment, and never from a project's files."""

import argparse
import os
from collections.abc import Mapping
from pathlib import Path

from phrasewright.cli.arguments import share
from phrasewright.drafting.settings import DEFAULT_BELOW, DraftSettings
from phrasewright.errors import InputError


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def add_draft_arguments(parser: argparse.ArgumentParser, has_an_end: bool = True) -> None:
    about = "The first two may be in PHRASEWRIGHT_DRAFT_URL and _MODEL. The key is read from PHRASEWRIGHT_DRAFT_KEY."
    group = parser.add_argument_group("drafts from a language model", about)
    group.add_argument("--draft-url", metavar="URL", help="an OpenAI-compatible endpoint, ending in /v1")
    group.add_argument("--draft-model", metavar="NAME", help="the model to ask there")
    group.add_argument("--draft-key-file", type=Path, metavar="FILE", help="holds the endpoint's key")
    below = f"send strings with less confidence (default: {DEFAULT_BELOW})"
    group.add_argument("--draft-below", type=share, metavar="P", help=below)
    group.add_argument("--draft-only", action="store_true", help="use no local model, and only check the drafts")
    if has_an_end:
        group.add_argument("--max-drafts", type=_count, metavar="N", help="send at most this many strings")


def draft_settings(arguments: argparse.Namespace) -> DraftSettings | None:
    url = arguments.draft_url or os.environ.get("PHRASEWRIGHT_DRAFT_URL", "").strip()
    if not url:
        if arguments.draft_only or arguments.draft_model or arguments.draft_below is not None:
            raise InputError("drafts need --draft-url")
        return None
    key = os.environ.get("PHRASEWRIGHT_DRAFT_KEY", "")
    if arguments.draft_key_file:
        key = arguments.draft_key_file.read_text("utf-8-sig", errors="replace")
    return DraftSettings(
        url,
        arguments.draft_model or os.environ.get("PHRASEWRIGHT_DRAFT_MODEL", "").strip(),
        key.strip(),
        DEFAULT_BELOW if arguments.draft_below is None else arguments.draft_below,
        arguments.draft_only,
        getattr(arguments, "max_drafts", None),
        getattr(arguments, "instructions", ""),
    )


def drafts_in_words(counts: Mapping[str, int]) -> str:
    outcomes = ", ".join(f"{counts.get(name, 0)} {name}" for name in ("kept", "repaired", "dropped"))
    return f"Drafts: {outcomes}; {counts.get('tokens', 0):,} tokens"
