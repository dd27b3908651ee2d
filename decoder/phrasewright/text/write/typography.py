"""Writes the model's own words as the target's readers do. Tags, variables and what was copied stay as they are."""

from dataclasses import replace

from phrasewright.language.table import respelled
from phrasewright.text.edits import Edit, Offsets, edited
from phrasewright_client.segments import Translation

_OWN_KINDS = ("phrase", "insertion", "term")


def typeset(translation: Translation, language: str) -> Translation:
    text = translation.text
    edits: list[Edit] = []
    for link in translation.alignment:
        if link.target and link.kind in _OWN_KINDS:
            words = text[slice(*link.target)]
            if (spelled := respelled(words, language)) != words:
                edits.append((*link.target, spelled))
    if not edits:
        return translation
    offsets = Offsets(edits)
    links = tuple(replace(link, target=offsets.moved_span(link.target)) for link in translation.alignment)
    return replace(translation, text=edited(text, edits), alignment=links)
