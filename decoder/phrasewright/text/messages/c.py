"""C's printf, and the languages that copy it. Here `%dmin` is a number and a unit, and `% d` has a flag."""

import re

from phrasewright.text.messages.scanning import Rule
from phrasewright.text.messages.syntax import Syntax

_PRINTF = re.compile(r"(?<!\d)%(?:\d\$)?[-+0#,]?\d*(?:\.\d+)?(?:ll?)?[diufs@]")


class C(Syntax):
    name = "c"
    escapes = {"%": "%%"}  # noqa: RUF012
    sigils = ("%",)
    rules = (
        Rule("%%", "known", is_counted=False),
        Rule(
            r"""% (?: \d{1,3}\$ | \( \w{1,60} \) )? [-+0\#'I]{0,4} (?: \d{1,4} | \* (?: \d\$ )? )? (?: \. (?:
            \d{1,4} | \* (?: \d\$ )? ) )?
            (?: \[ \d{1,2} \] [a-zA-Z] | (?: hh | ll | [hlqLzjt] )? [diouxXeEfFgGaAscpnmr@] | < PRI \w{1,12} > )"""
        ),
    )


def printf_syntax(text: str) -> str:
    """Only a string with arguments goes through printf, so only there is a percent sign doubled."""
    return "c" if _PRINTF.search(text) else "interface"
