"""The judge's part in one segment: a draft's confidence, its alignment and its repair."""

import asyncio
from dataclasses import replace

from phrasewright.errors import FetchError
from phrasewright.judge.links import WordLinks
from phrasewright.judge.model import DOUBTFUL, Opinion, Pair
from phrasewright.judge.repair import bare_draft, repaired
from phrasewright.judge.sharing import SharedJudge
from phrasewright.quality.segments import Original
from phrasewright_client.segments import Translation

UNRELATED = "it does not seem to translate this source"

_AFTER_A_GUESS = 0.5  # of its confidence is left, once a variable or a term was put in beside the words

_VERY_DOUBTFUL = 0.15
# The translation model's log-probability of a draft, for about each of its tokens.
_LIKELY = -2.5
_FAR_FETCHED = -5.0
_LETTERS_OF_A_TOKEN = 4
_MOST_WORDS_OF_A_LABEL = 2


def is_wrong_by_both(opinion: Opinion, followed: Translation) -> bool:
    """Judge a draft that our model has followed. The model's score counts only where the judge has strong doubts."""
    score = followed.score / (len(followed.text) / _LETTERS_OF_A_TOKEN + 1)
    if opinion.is_surely_wrong:
        # A word or two give the judge little to go by.
        return score < _LIKELY or len(opinion.pair.source.words) > _MOST_WORDS_OF_A_LABEL
    if followed.draft == "repaired" and opinion.confidence < DOUBTFUL and score < _LIKELY:
        return True
    return opinion.confidence < _VERY_DOUBTFUL and score < _FAR_FETCHED


class Judging:
    """With no judge, or in a language that it does not know, a text stays as it is and gets no confidence."""

    def __init__(self, judge: SharedJudge | None) -> None:
        self._judge = judge

    async def opinion(self, original: Original, text: str) -> Opinion | None:
        if self._judge is None or not original.source.prose.words:
            return None
        languages = original.context.source_language, original.context.language
        pair = Pair(original.source.prose, original.analysed(text).prose, languages)
        try:
            return await asyncio.wrap_future(self._judge.submit(pair))
        except FetchError as error:
            raise FetchError(f"{error}; --no-judge takes drafts without checking their meaning") from error

    async def judged(self, original: Original, text: str, fault: str = "") -> Translation | None:
        """Return a sound draft with its links, or None if it is surely wrong. `fault` is what it was repaired for."""
        opinion = await self.opinion(original, text)
        result = Translation(text, 0, (), (), draft="repaired" if fault else "kept", draft_reason=fault)
        if opinion is None:
            return result
        if opinion.is_surely_wrong:
            return None
        alignment = _links(original, opinion, text).alignment({term.text for term in original.context.terms})
        return replace(result, alignment=alignment, confidence=opinion.confidence)

    async def repaired(self, original: Original, draft: str, fault: str) -> Translation | None:
        """Return the draft with what it lacks put in by its links, if that makes it sound."""
        if original.source.has_forms:
            return None
        bare = original.analysed(bare_draft(original.source, original.analysed(draft)))
        opinion = await self.opinion(original, bare.text)
        if opinion is None or not bare.prose.words:
            return None
        text = repaired(original.source, bare, _links(original, opinion, bare.text), original.context)
        result = None if any(original.refusals(text)) else await self.judged(original, text, fault)
        has_new_words = original.analysed(text).prose.text.split() != bare.prose.text.split()
        if result and result.confidence and has_new_words:
            return replace(result, confidence=result.confidence * _AFTER_A_GUESS)
        return result


def _links(original: Original, opinion: Opinion, text: str) -> WordLinks:
    links = WordLinks(opinion)
    links.anchor(original.source.text, text)
    links.lean_towards(original.segment.hints)
    return links
