"""Values that are no text: date patterns, media types and the like."""

from phrasewright.text.messages.scanning import Rule

_DOUBLED = "|".join(f"{letter}{{2,5}}" for letter in "yYMdDHhmsSELZzkK")
_FIELD = rf"(?: {_DOUBLED} | Do | [yYMdDHhmsaAEzZ] )"
_MEDIA_TYPE = r"(?: application | audio | font | image | multipart | text | video ) / [a-z0-9*][\w.+*-]{0,100}+"
_NOT_WORDS = (
    r"(?! (?: audio | video | image | text )s? / (?: audio | video | image | text | voice | photo | picture )s? \b )"
)

_MODIFIER = r"(?: (?i: Ctrl | Alt | Shift | Cmd ) | AltGr | Control | Command | Option | Meta | Super | Win | [⌘⇧⌥⌃] )"
_KEY = r"""(?: Page [ ]? (?: Up | Down ) | (?: Up | Down | Left | Right ) [ ] Arrow
    | \p{Lu} \w{0,12} \b | [a-z\d] \b | [-+=/,.\[\]] (?! \w ) )"""
_TOLD_TO_TYPE = r"""(?: \b Type | \b (?: [Pp]lease | then | to | must | and ) [ ] type | , [ ] type | \b typing )
    (?: [ ] in )? (?: [ ] the [ ] (?: word | phrase | text ) )? [ ]"""
_OPENING_QUOTE = r"""["“'‘]"""
VALUE_RULES = [
    # The model copies a quoted label, so the quotes around a whole text are kept from it.
    Rule(r"""\A " (?= [^"]{1,2000} " \Z ) | (?= " \Z ) (?<= \A " [^"]{1,2000} ) " """, "break", is_counted=False),
    # A shortcut, and a file dialog's filter.
    Rule(rf"(?<! \w ) (?: {_MODIFIER} (?: \+ | [ ]\+[ ] ) ){{1,4}} {_KEY}", is_counted=False),
    Rule(r"[ ]? \( \* [.\w*]{0,20} (?: [ ,;]{1,2} \* [.\w*]{0,20} ){0,40} \) (?: ;; | \Z )", "break", is_counted=False),
    # A word that the user must type, since the program compares it.
    Rule(
        rf"""(?= [A-Z] ) (?<= {_TOLD_TO_TYPE} ) [A-Z]{{2,20}} (?: [ ] [A-Z]{{2,20}} ){{0,3}} \b
        | (?<= {_TOLD_TO_TYPE} {_OPENING_QUOTE} ) [\p{{L}}\ ]{{1,40}}
          (?= ["”'’] [^.]{{0,40}} \b (?: confirm | below | continue | proceed ) )
        | (?<= \b [Ee]nter [ ] {_OPENING_QUOTE}? ) [A-Z]{{4,20}} (?= ["”'’]? [ ] (?: to [ ] confirm | below ) )""",
        is_counted=False,
    ),
    Rule(r"(?<= \w [ ] \( ) in (?= \) ) | (?<= \A [\d.]{1,6} [ ] ) in \Z", is_counted=False),  # inches
    Rule(
        rf"""(?<! [\w'’] ) (?= (?: {_FIELD} [-/.:,\ ]{{1,2}} ){{0,3}} (?: {_DOUBLED} ) \b )
        {_FIELD} (?: (?: [-/.:] | [.,]?[ ] (?= {_DOUBLED} | [dD]o? [,\ ] | [yaAzZ] \Z | [hH]: ) | '?T'? )
        {_FIELD} ){{1,12}} (?! \w )
        | \A (?= .{{3}} ) (?: {_DOUBLED} ){{1,6}} \Z""",
        is_counted=False,
    ),
    Rule(rf"(?<! [\w/] ) {_NOT_WORDS} {_MEDIA_TYPE} (?<! \. )", is_counted=False),
    Rule(r"\A (?: mdi | fa[srb]? | bi | ic | icon | btn | arrow | chevron ) [-:] [a-z0-9-]{1,80} \Z", is_counted=False),
]
