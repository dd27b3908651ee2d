"""Chinese, in simplified and in traditional characters."""

from dataclasses import replace
from functools import cache
from typing import Any

from phrasewright.language.cjk import EVEN_SPACES, FULL_STOP, LETTER, wide
from phrasewright.language.codes import script_of
from phrasewright.language.rules import Language

_MARKS = {",": "，", "!": "！", "?": "？", ":": "：", ";": "；"}


@cache
def _converter(name: str) -> Any:
    import opencc  # only Chinese needs it

    return opencc.OpenCC(name)


class _Chinese(Language):
    def in_script(self, text: str, variant: str, source: str) -> str:
        if script_of(variant) == "Hans":
            return str(_converter("t2s").convert(text))
        # Taiwan has its own words too, such as 軟體 for 软件.
        is_for_hong_kong = variant.upper().endswith(("HK", "MO"))
        return str(_converter("s2hk" if is_for_hong_kong else "s2twp").convert(text))

    def letters_of_other_script(self, text: str, variant: str) -> list[str]:
        # A converter also changes characters that both scripts use, but each script's own charset has those.
        charset, conversion = ("gb2312", "t2s") if script_of(variant) == "Hans" else ("big5", "s2tw")
        unusual = (each for each in dict.fromkeys(text) if not each.encode(charset, "ignore"))
        return [each for each in unusual if _converter(conversion).convert(each) != each]


CHINESE = _Chinese(
    marks=_MARKS | {".": "。"},
    typesetting=(
        (r"\.{6}", "……"),
        *FULL_STOP,
        *(rule for mark, own in _MARKS.items() for rule in wide(mark, own)),
        # Brackets are wide if they hold Chinese or touch it, but not those of an accelerator.
        (rf"(?<={LETTER})\((?=[^()]{{2,}}\))", "（"),
        (rf"\((?=[^()]*{LETTER}[^()]*\))", "（"),
        (r"(?<=（[^()（）]*)\)", "）"),
        (r" (?=[（「])|(?<=[）」]) ", ""),
        *EVEN_SPACES,
    ),
    rejects_straight_quotes=True,
    appends_accelerator=True,
    subtitle_width=32,
)
TRADITIONAL_CHINESE = replace(CHINESE, quotes="「」")
