"""Spanish."""

from phrasewright.language.rules import Language

SPANISH = Language(
    source_rules={"plural": "s es"},
    typesetting=(
        # A question or an exclamation has both of its marks, or neither.
        (r"\A ?\K(?=[^¿]*\?\Z)", "¿"),
        (r"\A ?\K(?=[^¡¿]*!\Z)", "¡"),
        (r"¿(?![^?]*\?)|¡(?![^!]*!)", ""),
    ),
)
