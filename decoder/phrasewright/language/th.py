"""Thai. It has no full stop, and no spaces between words, but it sets numbers and foreign words apart."""

from phrasewright.language.rules import COPIED, Language

THAI = Language(
    marks={".": ""},
    typesetting=(
        # Tokenizers take the vowel sara am apart.
        ("\u0e4d\u0e32", "\u0e33"),
        (rf"(?<=\p{{Thai}})(?={COPIED})|(?<={COPIED})(?=\p{{Thai}})", " "),
    ),
    needs_question_mark=False,
    has_full_stop=False,
    subtitle_width=35,
)
