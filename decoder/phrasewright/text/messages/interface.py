"""What an application's strings have beside their framework's syntax: accelerators, and words in brackets."""

from phrasewright.text.messages.scanning import Rule
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.read.markup import HTML_ELEMENTS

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
