"""Machine translation that guarantees tags, placeholders and glossary terms.

The names below are the public interface. The modules inside the package may change between releases.
"""

import os

# Before their imports: nothing about a user's text or machine goes to ONNX Runtime's or the hub's makers.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from phrasewright.errors import InputError, ModelError, PhrasewrightError, UnavailableError
from phrasewright.files.terms.glossaries import read_glossary
from phrasewright.text.terms.glossary import Glossary
from phrasewright.translator import Translator
from phrasewright_client.segments import Hint, Link, Segment, Translation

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
