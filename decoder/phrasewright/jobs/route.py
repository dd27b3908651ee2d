"""The way into one target language, through a model in this process or on a server."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from phrasewright.jobs.batch.journal import digest
from phrasewright.running.repeats import Submit
from phrasewright.text.terms.glossary import Glossary, term_tokens
from phrasewright_client.segments import Segment


@dataclass(frozen=True)
class Route:
    """Translates segments into one language. A job gives them to `submit`, and need not know which engine answers."""

    source: str
    to: str
    submit: Submit
    identity: str  # of the model and the request
    glossary: Glossary | None
    notices: Sequence[str] = ()  # warnings that every translation has
    model: str = ""  # routes that share one can take turns without loading another
    has_drafts: bool = False  # so a string's key, note and neighbours count
    align: Submit | None = None  # gives a sound draft back with its alignment, and asks no language model

    def with_glossary_first(self, segment: Segment) -> Segment:
        """A name that we have only found in the files yields to the glossary's entry for it."""
        if not self.glossary or not segment.terms:
            return segment
        kept = [term for term in segment.terms if term[0] != term[1] or not self.glossary._key(term_tokens(term[0]))]
        return replace(segment, terms=kept)

    def key(self, segment: Segment) -> str:
        """Only the terms that could match count, so a changed glossary leaves other segments alone."""
        terms = self.glossary.terms_for(segment) if self.glossary else segment.terms
        # A draft is not paid for again because a string beside it, or a similar one, has changed.
        fields = {name: value for name, value in vars(segment).items() if name not in ("examples", "hints")}
        return digest(json.dumps([self.identity, fields | {"terms": terms, "neighbours": ()}]).encode())
