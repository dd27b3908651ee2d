"""What Chinese and Japanese have in common."""

from phrasewright.language.rules import COPIED

LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
# A mark belongs to the language if one of its letters stands right before it, or soon after.
AFTER_TEXT = rf"(?<={LETTER}[」』”’）)》】]?)"
BEFORE_TEXT = rf"(?= ?[「『“‘（《【]?{LETTER})"


def wide(mark: str, own: str) -> tuple[tuple[str, str], ...]:
    """A wide mark has its space built in. One between two numbers or within a name is left alone."""
    return (rf"{AFTER_TEXT}[{mark}]", own), (rf"[{mark}]{BEFORE_TEXT}", own), (rf"(?<={own}) ", "")


FULL_STOP = (rf"{AFTER_TEXT}\.(?= ?(?:{LETTER}|\Z))", "。"), (r"(?<=。) ", "")
# A variable has a space on both sides or on neither.
EVEN_SPACES = (rf"(?<={LETTER}) (?={COPIED}{LETTER})", ""), (rf"(?<={LETTER}{COPIED}) (?={LETTER})", "")
