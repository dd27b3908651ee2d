"""Assertions on a translation that several test files share."""

import re

_NOT_TEXT = re.compile(r"<!--.*?-->|<!\[CDATA\[|<(?:'[^']*'|[^<>])*>|&#?\w+;|\[/?b\]", re.DOTALL)


def assert_aligned(source, translation):
    """Spans do not overlap, and every word outside the tags lies in one."""
    for text, side in ((source, "source"), (translation.text, "target")):
        counts = [0] * len(text)
        for link in translation.alignment:
            if span := getattr(link, side):
                assert 0 <= span[0] < span[1] <= len(text)
                for place in range(*span):
                    counts[place] += 1
        assert max(counts, default=0) <= 1, (side, text)
        visible = _NOT_TEXT.sub(lambda match: " " * len(match[0]), text)
        for word in re.finditer(r"\w+", visible):
            assert all(counts[word.start() : word.end()]), (side, word[0], text)
    for link in translation.alignment:
        assert (link.source is None) == (link.kind == "insertion")
        assert (link.target is None) == (link.kind == "omission")


def linked(source, translation):
    """Each linked source phrase with its target phrase."""
    return {
        source[slice(*link.source)]: translation.text[slice(*link.target)]
        for link in translation.alignment
        if link.source and link.target
    }
