"""No framework's syntax: only tags, and the placeholders that the reader knows."""

from phrasewright.text.messages.scanning import View
from phrasewright.text.messages.syntax import Syntax


class Plain(Syntax):
    name = "plain"
    is_interface = False
    shares_rules = False

    def reads_as_icu(self, view: View) -> bool:
        return False
