"""vue-i18n: `{name}`, links such as `@:key`, literals such as `{'@'}`, and two or three forms between pipes."""

import re
from collections.abc import Iterator, Sequence

from phrasewright.language.plurals import Sample, categories
from phrasewright.text.codes import Code
from phrasewright.text.edits import Span
from phrasewright.text.messages.piped import Piped
from phrasewright.text.messages.scanning import Rule, View

_SAMPLES = {2: ("1", "2"), 3: ("0", "1", "2")}
_SIGN = re.compile(r"\{\s*'[^']{1,200}'\s*\}|@[.:]|(?P<bare>[@|])")


class Vue(Piped):
    name = "vue"
    evidence = r"@(?:\.\w+)?:[\w({]|\{\s*'.{1,9}'\s*\}|\| [^|]*\{(?:n|count)\}"
    escapes = {sign: f"{{'{sign}'}}" for sign in "{}@|"}  # noqa: RUF012
    sigils = ("@:", "@.", "{", "|")
    counts = ("{n}", "{count}")
    telltale = (
        # A link's key runs to the next space, a full stop included.
        Rule(r"@ (?: \. \w{1,20} )? : (?: \( [^()\s]{1,200} \) | \{ [^{}]{1,200} \} | [^\s{}@|()%\ufffc]{1,200} )"),
        Rule(r"\{ [ ]? ' (?: [^'\\] | \\. ){1,200} ' [ ]? \}", is_counted=False),
    )

    def misread_signs(self, text: View, source: View) -> Iterator[tuple[Span, str]]:
        """A bare @ does not compile, and all after a pipe is another form."""
        allowed = {found["bare"] for found in _SIGN.finditer(source.text)}
        if re.search(r"\{\s*\w", source.text):
            allowed.add("|")  # a language may need a plural for that variable
        for found in _SIGN.finditer(text.text):
            if found["bare"] and found["bare"] not in allowed:
                yield found.span(), self.escapes[found["bare"]]

    def is_plural(self, view: View) -> bool:
        return True

    def forms_needed(self, view: View, in_source: int, language: str) -> int:
        """Of three forms, the first is for none. A language with no singular needs only one."""
        return in_source if "one" in categories(language) else 1

    def forms_for_several_numbers(self, view: View, forms: int, language: str) -> list[int]:
        return [forms - 1]

    def samples(self, forms: int, language: str) -> Sequence[tuple[int, Sample]]:
        """Unless an application has rules of its own, the forms are the same in every language."""
        return [(index, Sample(number, False)) for index, number in enumerate(_SAMPLES.get(forms, [""] * forms))]

    def parted(self, code: Code, following: str) -> str:
        return f"{{'{following}'}}" if code.written.startswith("@") and following not in "'\\" else f" {following}"
