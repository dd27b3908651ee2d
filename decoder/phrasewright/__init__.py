"""Machine translation that guarantees tags, placeholders and glossary terms.

The names below are the public interface. The modules inside the package may change between releases.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Before their imports: nothing about a user's text or machine goes to ONNX Runtime's or the hub's makers.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from phrasewright.errors import InputError, ModelError, PhrasewrightError, UnavailableError
from phrasewright_client.segments import Hint, Link, Segment, Translation

if TYPE_CHECKING:
    from phrasewright.files.terms.glossaries import read_glossary
    from phrasewright.text.terms.glossary import Glossary
    from phrasewright.translator import Translator

# These are imported on first use, so that a command loads only what it needs.
_HOMES = {"Glossary": "text.terms.glossary", "Translator": "translator", "read_glossary": "files.terms.glossaries"}

__all__ = [
    "Glossary",
    "Hint",
    "InputError",
    "Link",
    "ModelError",
    "PhrasewrightError",
    "Segment",
    "Translation",
    "Translator",
    "UnavailableError",
    "read_glossary",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
