"""Every message syntax by its name, and the choice of one by what a file's strings show."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from phrasewright.errors import InputError
from phrasewright.text.messages.angular import Angular
from phrasewright.text.messages.c import C
from phrasewright.text.messages.drupal import Drupal
from phrasewright.text.messages.fluent import Fluent
from phrasewright.text.messages.flutter import Flutter
from phrasewright.text.messages.i18next import I18next
from phrasewright.text.messages.icu import Icu
from phrasewright.text.messages.interface import DOUBLE_BRACKETS, INTERFACE_RULES, Interface, Unknown
from phrasewright.text.messages.java import Java
from phrasewright.text.messages.laravel import Laravel
from phrasewright.text.messages.markdown import Markdown
from phrasewright.text.messages.piped import PIPE_RULES
from phrasewright.text.messages.plain import Plain
from phrasewright.text.messages.rails import Rails
from phrasewright.text.messages.rst import Rst
from phrasewright.text.messages.symfony import Symfony
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.values import VALUE_RULES
from phrasewright.text.messages.vue import Vue
from phrasewright.text.messages.webext import WebExtension
from phrasewright.text.messages.wordpress import WordPress

# Where the telltale rules of two could match, or a file shows two equally, the earlier goes first.
_ALL: list[type[Syntax]] = [
    Angular,
    Rst,
    Vue,
    I18next,
    WebExtension,
    Symfony,
    Rails,
    Drupal,
    Laravel,
    WordPress,
    Icu,
    Flutter,
    Java,
    C,
    Fluent,
    Markdown,
    Interface,
    Unknown,
    Plain,
]
SYNTAXES = {syntax.name: syntax for syntax in _ALL}
_OTHER_NAMES = {"": "auto", "formatjs": "icu", "arb": "flutter", "vuei18n": "vue", "chrome": "webext", "printf": "c"}
_OTHER_NAMES |= {"md": "markdown", "restructuredtext": "rst", "sphinx": "rst", "messageformat": "java", "ruby": "rails"}
_LEAST_SHARE = 0.3  # of the strings that have a variable at all
# Beginning with one class of characters, it is found several times as fast.
_HAS_VARIABLE = re.compile(r"[%{$@`:<\[](?:(?<=[%{$@`])|(?<!\w:)\w)")
_LONGEST_SAMPLE = 2000


@lru_cache(maxsize=256)
def syntax_named(name: str) -> Syntax:
    key = re.sub(r"[\s_-]", "", name.lower())
    if (key := _OTHER_NAMES.get(key, key)) not in SYNTAXES:
        raise InputError(f"unknown syntax {name[:40]!r}; there are {', '.join(sorted(SYNTAXES))}")
    return _built(key)


@cache
def _built(name: str) -> Syntax:
    syntax = SYNTAXES[name]
    telltale = [rule for each in _ALL if each is not Markdown for rule in each.telltale]
    return syntax(
        [
            DOUBLE_BRACKETS,
            *telltale,
            *INTERFACE_RULES * syntax.is_interface,
            *PIPE_RULES,
            *Markdown.telltale,
            *VALUE_RULES,
        ]
    )


def evident_syntax(texts: Iterable[str], otherwise: str = Interface.name) -> str:
    sample = [text[:_LONGEST_SAMPLE] for text in texts if _HAS_VARIABLE.search(text)]
    patterns = {syntax.name: re.compile(syntax.evidence) for syntax in _ALL if syntax.evidence}
    votes = Counter({name: len(list(filter(pattern.search, sample))) for name, pattern in patterns.items()})
    # A plain {name} may be anyone's, so it speaks for a syntax that has it once something else has shown that one.
    for name in (Vue.name, Icu.name):
        votes[name] += votes[name] and sum(1 for text in sample if re.search(r"(?<![{%$])\{\w+\}", text))
    name, count = votes.most_common(1)[0]
    return name if count and count >= _LEAST_SHARE * len(sample) else otherwise
