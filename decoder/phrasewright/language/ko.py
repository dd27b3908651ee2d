"""Korean."""

from phrasewright.language.rules import Language

KOREAN = Language(appends_accelerator=True, subtitle_width=32)
