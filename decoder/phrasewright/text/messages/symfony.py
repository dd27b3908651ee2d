"""Symfony: `%name%`, `{{ name }}` in its validators, and forms between pipes, which may begin with an interval."""

from phrasewright.language.framework_plurals import symfony_forms
from phrasewright.language.plurals import Sample
from phrasewright.text.messages.piped import Piped
from phrasewright.text.messages.scanning import Rule


class Symfony(Piped):
    name = "symfony"
    evidence = r"%[a-z_][\w.]+%(?!\w)"
    escapes = {"|": "||"}  # noqa: RUF012
    sigils = ("|",)
    counts = ("%count%", "{{ limit }}", "{{ count }}")
    # Not printf's `%ld%%` or `%dx%d`.
    telltale = (Rule(r"% (?! (?: ll? | z | h ) [dui] %% ) [A-Za-z_] [\w.-]{1,60}+ % (?! \w )"),)
    rules = (Rule(r"% [A-Za-z_] [\w.-]{1,60}+ %"),)

    def plural_forms(self, language: str) -> list[Sample]:
        return symfony_forms(language)
