"""Flutter's ARB messages. `=1` and `one` are one case there, and `zero` and `two` apply in every language."""

import re
from collections.abc import Iterator

from phrasewright.language.plurals import categories
from phrasewright.text.edits import Span
from phrasewright.text.messages.icu_parser import SELECTOR
from phrasewright.text.messages.scanning import View
from phrasewright.text.messages.selectors import Forms, Selector, target_forms, with_count
from phrasewright.text.messages.syntax import Syntax

_SAME = {"=0": "zero", "=1": "one", "=2": "two"}


class Flutter(Syntax):
    name = "flutter"
    sigils = ("{",)
    quotes = False
    form_names = _SAME

    def misread_signs(self, text: View, source: View) -> Iterator[tuple[Span, str]]:
        """Flutter prints a number sign as it is."""
        plural = SELECTOR.search(text.masked)
        if plural and plural[2] == "plural" and "#" not in source.masked:
            yield from ((found.span(), f"{{{plural[1]}}}") for found in re.finditer(r"#(?! ?\{|\w)", text.masked))

    def forms(self, selector: Selector, language: str) -> Forms:
        numbers = {name: key[1:] for key, name in _SAME.items() if name != "one"}
        exact = {
            key: (branch, numbers.get(key, key[1:]))
            for key, branch in selector.branches.items()
            if key.startswith("=") or key in numbers
        }
        one = categories(language).get("one")
        if selector.kind == "plural" and "=1" in exact and one and "other" in selector.branches:
            other = selector.branches["other"]
            if not one.is_singular:
                exact["=1"] = other, one.number  # it serves 21 too
            elif one.serves_zero and exact.keys().isdisjoint(["=0", "zero"]):
                exact["=1"] = with_count(selector, exact["=1"][0], other), "1"
        forms = target_forms(selector, language, exact)
        doubled = {name for key, name in _SAME.items() if key in exact and name not in exact}
        return {key: form for key, form in forms.items() if key not in doubled or selector.kind == "select"}
