"""The reasons to doubt a translation."""

import pytest

from phrasewright import Link, Translation
from phrasewright.files.formats.document import Unit
from phrasewright.jobs.review.reasons import reasons
from phrasewright_client.segments import Segment


def aligned(source, *pairs):
    """From pairs of a source phrase and its target, which may be empty."""
    text = " ".join(target for _, target in pairs if target)

    def span(whole, part):
        return (whole.index(part), whole.index(part) + len(part)) if part else None

    links = (Link(span(source, own), span(text, target), "phrase" if target else "omission") for own, target in pairs)
    return Translation(text, 0, tuple(links), ())


@pytest.mark.parametrize(
    ("source", "pairs", "kinds"),
    [
        ("delete folder", [("folder", "Ordner"), ("delete", "löschen")], []),
        ("delete hidden folder", [("folder", "Ordner"), ("delete", "löschen"), ("hidden", "")], ["omitted"]),
        ("never save", [("never save", "speichern")], ["negation"]),
        ("always save", [("always", "nicht"), ("save", "speichern")], ["negation"]),
        ("delete cupboard", [("cupboard", "cupboard"), ("delete", "löschen")], ["untranslated"]),
        ("delete drawer", [("drawer", "Schnublade"), ("delete", "löschen")], ["unknown word"]),
    ],
)
def test_each_kind(source, pairs, kinds):
    assert [each.kind for each in reasons(Unit(Segment(source), 0), aligned(source, *pairs), ("en", "de"))] == kinds
