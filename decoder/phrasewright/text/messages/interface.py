"""What an application's strings have beside their framework's syntax: accelerators, and words in brackets."""

import re
from collections.abc import Sequence

from phrasewright.text.messages.scanning import Rule
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.read.markup import HTML_ELEMENTS
from phrasewright_client.segments import Link

_WORDS = r"\p{L}{2,40} (?: [ ] \p{L}{1,40} ){0,12}"
_AMPERSAND = r"(?: &amp; | & (?! \#? \w{1,32} ; ) )"
_LABEL = r"[\p{L}\d ()'’%-]{0,40}"
_NO_ELEMENT = rf"(?! (?: {'|'.join(sorted(HTML_ELEMENTS))} ) \b )"

# It goes before every rule that would take its brackets apart.
DOUBLE_BRACKETS = Rule(r"\[\[ [ ]? [$A-Za-z_] [\w.:|-]{0,80}+ [ ]? \]\]")
INTERFACE_RULES = [
    # The brackets of `[unsaved]` and `<empty>` move with their words.
    Rule(rf"(?<! [\w\]>;] ) \[ (?= {_NO_ELEMENT} {_WORDS} \] (?! [\w(\[] ) )", "open", "[", is_counted=False),
    Rule(
        rf"(?<! [\w\]>;] ) (?: < | &lt; ) (?= {_NO_ELEMENT} {_WORDS} (?: > | &gt; ) (?! [\w(] ) )",
        "open",
        "<",
        is_counted=False,
    ),
    Rule(r"(?<= \p{L} ) (?: > | &gt; )", "close", "<", is_weak=True, is_counted=False),
    Rule(rf"{_AMPERSAND}{{2}} (?! \w )", is_counted=False, shown="&"),
    # Not "R&D" or a URL's parameter. GTK's underscore counts only before a capitalized word.
    Rule(
        rf"""(?<! & | &amp; ) (?: (?<! \w ) {_AMPERSAND} (?= [^\W_] ) | {_AMPERSAND} (?= \p{{Ll}} ) ) (?!
        \w{{1,80}}+ [;=] )
        | (?<! \S ) _ (?= \p{{Lu}} \p{{Ll}}{{1,40}}+ \b (?! [^_]{{0,200}}+ _ (?! \w ) ) )""",
        "accelerator",
        is_counted=False,
    ),
]
_LETTER = re.compile(r"&\w+;|(?P<letter>[^\W_])")


class Unknown(Syntax):
    """Running text, in which whatever may be some framework's syntax is kept whole."""

    name = "auto"
    is_interface = False
    # Only a short label with no other ampersand is taken to have an accelerator.
    rules = (
        Rule(
            rf"""(?= & ) (?<= \A (?: \p{{Lu}} {_LABEL} )? )
            (?: (?<! \S ) {_AMPERSAND} (?= \p{{Lu}} \p{{Ll}} ) | (?<= \p{{L}} ) {_AMPERSAND} (?= \p{{Ll}} ) )
            (?= {_LABEL} (?: \.\.\. | […:] )? \Z )""",
            "accelerator",
            is_counted=False,
        ),
    )


class Interface(Syntax):
    """An application's strings, of a framework that is not known."""

    name = "interface"


def accelerated(masked: str, links: Sequence[Link], letter: str) -> int:
    """The same letter if the translation has it, at best at a word's start; otherwise the first."""
    spans = [link.target for link in links if link.target and link.kind != "placeholder"] or [(0, len(masked))]
    places = [match.start() for span in spans for match in _LETTER.finditer(masked, *span) if match["letter"]]

    def merit(place: int) -> tuple[bool, ...]:
        found = masked[place]
        is_same, is_initial = found.lower() == letter.lower(), not masked[place - 1 : place].isalpha()
        return is_same, found.isascii(), is_same and found == letter, is_same and is_initial

    return max(sorted(places), key=merit, default=0)
