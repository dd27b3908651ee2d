"""The checks, by way of strings."""

from phrasewright import Segment
from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Unit
from phrasewright.quality.profiles import Profile


def mismatch(syntax, source, target, markup):
    return refusal_of(Unit(Segment(source, markup, syntax=syntax.name), 0), target, Profile.CORRECTION)
