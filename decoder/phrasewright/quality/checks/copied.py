"""What a translation copies from its source: links, paths and protected text."""

import re
from collections.abc import Iterator

from phrasewright.language.codes import base_language
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.text.entities import unescape


@kind("link", "it lacks the link {lost}")
def lost_link(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """A link may lead to the same page in the reader's language."""
    lost = [link for link in source.links if ":" in link.text and link.text.rstrip("/") not in text.text]
    if not lost:
        return
    names_the_language = re.compile(rf"(?i)[/.=]{base_language(context.language)}(?:[-_]\w+)?(?:[/.]|$)")
    if not any(names_the_language.search(link.text) for link in text.links if link.text not in source.text):
        yield Evidence(sorted({link.text[:200] for link in lost})[:3], source=lost[0].span)


@kind("literal", "it lacks {lost}")
def lost_literal(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    for literal in context.literals:
        if literal not in text.text and literal not in unescape(text.text):
            yield Evidence([literal[:60]], source=source.span_of([literal]))
