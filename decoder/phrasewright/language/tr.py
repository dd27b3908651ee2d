"""Turkish and Azerbaijani, in which the capital of i is İ."""

from phrasewright.language.rules import Language


class _Turkish(Language):
    def upper(self, text: str) -> str:
        return text.replace("i", "İ").upper()


TURKISH = _Turkish(ordinals_take_a_stop=True)
