"""What each user of the checks does with each kind of finding. This table is the whole policy."""

from collections.abc import Iterator
from enum import IntEnum
from inspect import getmodule

from phrasewright.quality.analysis import Analysis
from phrasewright.quality.checks import (
    additions,
    changes,
    copied,
    language,
    length,
    marks,
    negation,
    numbers,
    plurals,
    tags,
    terms,
    variables,
    words,
)
from phrasewright.quality.finding import Context, Finding


class Profile(IntEnum):
    """Each is a column of the table."""

    DRAFT = 0  # a text from a language model or another tool
    CHECK = 1  # anybody's text in a file
    CHANGED_SOURCE = 2  # a person's text, once its source has changed
    CORRECTION = 3  # a reviewer's text, or one from a memory
    SHORTENED = 4  # our text, searched again to fit a limit
    OWN = 5  # our text


# R refuses, W warns, and a dot ignores. Of several findings, the one in the earliest row is named first.
# fmt: off
TABLE = {
    #                                  draft check changed correction shortened own
    additions.control_character:      "R     .     .       R          .         .",
    length.empty:                     "R     .     .       .          .         .",
    language.echo:                    "R     .     .       .          .         .",
    additions.marker:                 "R     .     .       .          .         .",
    additions.remark:                 "R     .     .       .          .         .",
    language.another_language:        "R     .     .       .          .         .",
    language.other_script:            "R     .     .       .          .         .",
    length.far_longer:                "R     .     .       .          .         .",
    length.cut_short:                 "R     .     .       .          .         .",
    numbers.differ:                   "R     W     .       W          R         R",
    numbers.range_without_dash:       "R     W     .       W          R         R",
    marks.unpaired_bracket:           "R     W     .       W          R         R",
    variables.torn:                   "R     .     .       .          .         .",
    variables.does_not_parse:         "R     R     .       R          .         .",
    tags.unpaired:                    "R     R     .       R          .         .",
    variables.differ:                 "R     R     .       R          .         .",
    variables.stray_brace:            "R     R     .       R          .         .",
    variables.bare_percent:           "R     R     .       R          .         .",
    variables.misread_sign:           "R     R     .       R          .         .",
    variables.unknown_type:           "R     R     .       R          .         .",
    variables.quoted_by_apostrophe:   "R     R     .       R          .         .",
    tags.broken_link:                 "R     R     .       R          .         .",
    tags.differ:                      "R     .     .       R          .         .",
    tags.not_to_the_letter:           "R     .     .       .          .         .",
    tags.nest_otherwise:              "R     .     .       .          .         .",
    tags.bare_sign:                   "R     .     .       .          .         .",
    plurals.lack_a_form:              "R     R     .       R          .         .",
    plurals.leave_a_gap:              "R     R     .       R          .         .",
    plurals.lack_their_count:         "R     R     .       R          .         .",
    plurals.have_one_form:            "R     W     .       W          .         .",
    copied.lost_literal:              "R     .     .       .          .         .",
    copied.lost_link:                 "R     W     .       W          .         .",
    terms.lacking:                    "R     W     .       W          .         .",
    terms.forbidden:                  "R     .     .       W          .         .",
    length.over_its_limit:            "W     W     .       W          R         W",
    marks.other_final_mark:           ".     W     .       W          .         .",
    words.omitted:                    ".     .     .       .          R         W",
    negation.differs:                 ".     .     .       .          R         W",
    words.untranslated:               ".     .     .       .          R         W",
    words.unknown:                    ".     .     .       .          .         W",
    changes.in_variables:             ".     .     R       .          .         .",
    changes.in_links:                 ".     .     R       .          .         .",
    changes.in_numbers:               ".     .     R       .          .         .",
    changes.in_negation:              ".     .     R       .          .         .",
    changes.in_negation_unread:       ".     .     W       .          .         .",
}
# fmt: on

REFUSED = {profile: [kind for kind, row in TABLE.items() if row.split()[profile] == "R"] for profile in Profile}
WARNED = {profile: [kind for kind, row in TABLE.items() if row.split()[profile] == "W"] for profile in Profile}

# A draft that fails only from here on is a translation, and can be repaired.
MENDABLE = REFUSED[Profile.DRAFT][REFUSED[Profile.DRAFT].index(variables.does_not_parse) :]


# These can find nothing in two texts that have the same simple variables and no other syntax.
_ABOUT_SYNTAX = {kind for kind in TABLE if getmodule(kind.check) in (variables, tags, plurals)}
_REFUSED_IF_SIMPLE = {profile: [kind for kind in REFUSED[profile] if kind not in _ABOUT_SYNTAX] for profile in Profile}
_WARNED_IF_SIMPLE = {profile: [kind for kind in WARNED[profile] if kind not in _ABOUT_SYNTAX] for profile in Profile}


def may_refuse(profile: Profile, source: Analysis, text: Analysis) -> bool:
    """Say whether any check is left to run, so that a caller can spare the work of making a context."""
    return bool(_REFUSED_IF_SIMPLE[profile]) or not text.has_the_simple_syntax_of(source)


def refusals(profile: Profile, source: Analysis, text: Analysis, context: Context) -> Iterator[Finding]:
    """Yield why the text is not acceptable. A check runs only when its finding is asked for."""
    kinds = (_REFUSED_IF_SIMPLE if text.has_the_simple_syntax_of(source) else REFUSED)[profile]
    return (Finding(kind, each, True) for kind in kinds for each in kind.check(source, text, context))


def warnings(profile: Profile, source: Analysis, text: Analysis, context: Context) -> Iterator[Finding]:
    kinds = (_WARNED_IF_SIMPLE if text.has_the_simple_syntax_of(source) else WARNED)[profile]
    return (Finding(kind, each, False) for kind in kinds for each in kind.check(source, text, context))
