"""Reads a message back, to see that it has each code of its source as often, and to the letter."""

import re
from collections import Counter

from phrasewright.text.messages.scanning import View
from phrasewright.text.messages.syntax import Syntax
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Markup

# No syntax has a code without one of these.
_MAY_BE_SYNTAX = re.compile(r"[%{}$@*_`\[\]<|#&~\\]|[:!]\w")


Signature = Counter[tuple[str, str]]


def lost_and_gained(
    syntax: Syntax, source: str, target: str, markup: Markup, reading: Reading = USUAL
) -> tuple[list[str], list[str]]:
    """Raises InputError if either does not parse."""
    if not _MAY_BE_SYNTAX.search(source + target * bool(syntax.sigils)):
        return [], []
    wanted, found = (_signature(syntax, text, markup, reading) for text in (source, target))
    gained = [name[:60] for _, name in found - wanted if name.startswith(syntax.sigils)]
    return [name[:60] for _, name in wanted - found], gained


def _signature(syntax: Syntax, text: str, markup: Markup, reading: Reading) -> Signature:
    view = View.of(text, markup, reading)
    return syntax.signature(view) + Counter(
        ("tag", text[start:end]) for start, end in view.tags if "CDATA" not in text[start:end]
    )
