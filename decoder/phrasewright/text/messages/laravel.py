"""Laravel: `:name`, and forms between pipes, which may begin with a range such as `[2,*]`."""

from phrasewright.language.framework_plurals import laravel_forms
from phrasewright.language.plurals import Sample
from phrasewright.text.messages.piped import Piped
from phrasewright.text.messages.scanning import Rule
from phrasewright.text.read.placeholders import EMOJI_CODE


class Laravel(Piped):
    name = "laravel"
    evidence = r"(?<![\w:/@\]):-]):[a-z_]{3,}\b(?!:)"
    escapes = {"|": "/"}  # noqa: RUF012
    sigils = ("|",)
    optional = (":attribute",)
    counts = (":count",)
    telltale = (Rule(rf"(?<! [\w:] ) (?! {EMOJI_CODE} ) : [A-Za-z_] \w{{1,60}}+ (?! :` )"),)
    # It replaces a name wherever that stands.
    rules = (Rule(r"(?<! : ) : [A-Za-z_] [A-Za-z0-9_]{0,60}+"),)

    def plural_forms(self, language: str) -> list[Sample]:
        return laravel_forms(language)
