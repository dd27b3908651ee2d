"""The benchmarks' measures can fail."""

from benchmarks.measures import placeholders_kept, tag_placement, tags_intact, term_use


def test_tags_intact():
    source = '<a>x <b n="1">y</b></a> <c/>'
    assert tags_intact(source, '<c/> <a><b n="1">y</b></a>')
    assert not tags_intact(source, '<a>x</a> <b n="1">y</b> <c/>')
    assert not tags_intact(source, "<a>x <b n='1'>y</b></a> <c/>")


def test_tag_placement_judges_only_words_that_occur_once():
    reference = "<g>eins</g> <g>zwei</g> <g>drei</g> <g>vier</g><g> </g>"
    assert tag_placement(reference, "<g>eins</g> <g>und zwei</g> drei drei") == [True, False]


def test_term_use_and_placeholders():
    assert term_use("a b", [("a", "X"), ("b", "Y")], "X Y", "X X Ys") == [(True, True), (False, False)]
    assert placeholders_kept("%@ and %1$d", "%@ und % 1$d") == [True, False]
