"""Rails: `%{name}` and `%<name>d`, strftime's patterns, and a map with a key for each plural form."""

from phrasewright.text.messages.scanning import Rule
from phrasewright.text.messages.syntax import Syntax


class Rails(Syntax):
    name = "rails"
    evidence = r"%\{\w+\}|%<\w+>[\d.]*[sdf]"
    sigils = ("%{", "%<")
    telltale = (
        Rule(r"% < (?! PRI ) \w{1,60} > [-+0\ \#]{0,2} [\d.]{0,5} [sdifgxeb]"),
        Rule(r"(?<! [\d%] ) % (?: [-_^] [A-Za-z] | [ABDHIMPRTYZjklmyz] ) (?! [\w$] )", is_counted=False),
    )
