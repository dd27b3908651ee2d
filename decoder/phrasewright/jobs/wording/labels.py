"""A label that a string quotes, as in `Choose "Save all"`, gets the translation that the label itself has."""

import re

from phrasewright.files.formats.document import Unit
from phrasewright_client.segments import Term

_QUOTED = re.compile(r"""(?<!\w)(?:"|“|‘|'|&quot;)(?P<label>[^\W\d_][^"“”<>{}%\n]{0,60}?)(?:"|”|’|'|&quot;)(?!\w)""")
# At the start of a paragraph, bold words are mostly its topic, as in **Note**.
_IN_BOLD = re.compile(r"(?<=[\w,>] )\*\*(?P<label>[^\W\d_][^*<>{}%`\n]{0,60}?)\*\*")
_NO_PLAIN_LABEL = re.compile(r"[<>{}%\n\\|]|&\w+;")


def _bare(label: str) -> str:
    return re.sub(r"\(&\w\)|&(?=\w)", "", label).strip().rstrip(".…:").strip()


class Labels:
    def __init__(self) -> None:
        self._translations: dict[str, str] = {}

    def add(self, source: str, translation: str) -> None:
        """The first for a label counts."""
        if len(source) < 70 and _bare(translation) and not _NO_PLAIN_LABEL.search(source + translation):
            self._translations.setdefault(_bare(source), _bare(translation))

    def terms_for(self, unit: Unit) -> list[Term]:
        known = (label for label in quoted_in(unit) if label in self._translations)
        return [(label, self._translations[label], "exact") for label in known]


def quoted_in(unit: Unit) -> list[str]:
    found = list(_QUOTED.finditer(unit.segment.text))
    if unit.syntax == "markdown":
        found += _IN_BOLD.finditer(unit.segment.text)
    return [_bare(each["label"]) for each in found if each["label"][0].isupper()]
