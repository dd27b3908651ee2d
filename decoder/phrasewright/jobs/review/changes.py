"""An earlier source and the present one, as a word diff. All text is escaped here."""

import html
import re
from difflib import SequenceMatcher

_PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)


def word_diff(before: str, after: str) -> str:
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    parts = []
    for kind, *edges in SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes():
        gone, come = (html.escape("".join(words)) for words in (old[edges[0] : edges[1]], new[edges[2] : edges[3]]))
        parts.append(come if kind == "equal" else f"<del>{gone}</del>" * bool(gone) + f"<ins>{come}</ins>" * bool(come))
    return "".join(parts)
