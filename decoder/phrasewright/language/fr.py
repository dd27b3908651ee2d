"""French."""

from collections.abc import Iterator

import regex

from phrasewright.language.attested import lemma_of
from phrasewright.language.rules import SHORTEST_STEM, Inflection, Language


class _French(Language):
    def changed_stems(self, word: str) -> Iterator[str]:
        if stem := self.verb_stem(word):
            yield stem
        elif len(word) > SHORTEST_STEM:
            yield regex.sub("al$", "au", word)

    def likely_form(self, word: str, inflection: Inflection, is_borrowed: bool) -> str:
        # A noun may end like an infinitive, as "fichier" does, so only a past form shows a verb.
        if inflection == "past" and (stem := self.verb_stem(word)):
            return f"{stem}é" if self.is_verb(word) else word
        plural = super().likely_form(word, inflection, is_borrowed)
        is_misspelled = lemma_of(word, "fr") and not lemma_of(plural, "fr")
        return (f"{word}s" if lemma_of(f"{word}s", "fr") else word) if is_misspelled else plural

    def is_verb(self, word: str) -> bool:
        stem = self.verb_stem(word)
        return bool(stem and lemma_of(f"{stem}é", "fr"))


FRENCH = _French(
    spaced_marks=":;!?»",
    negation=r"(?i)\b(?:(?P<none>aucune?|rien)|pas|jamais|sans|non|ni|ne)\b|\bn['’]",
    implied_negation=r"(?i)\b(?:in|im|il|ir|dés|dé)\w{4}|\b(?:éch[eo]|erreur|vide|manqu|interdi)",
    formal=r"(?i)\b(?:(?<!rendez-)vous|votre|vos|vôtres?|(?!assez|chez|nez\b|rez\b|rendez-)\w+ez|faites|dites)\b",
    informal=r"(?i)\b(?:tu|te|toi|ton|ta|tes|tiens?|tiennes?)\b|(?<!-)\bt['’]",
    pronouns={"formal": "(?i:votre|vos)", "informal": "(?i:tu|toi|ta|tes)"},
    ordinals=("#er", "#e"),
    source_rules={"plural": "s x aux:al"},
    endings=tuple("s x e es ne nes le les te tes".split()),
    conjugations=(("er", "ez"), ("ir", "issez")),
    verb_endings=tuple("é ée és ées ent ez ons ant ait aient era".split()),
    infinitive=r"(\p{Ll}{2,})er",
    plurals=((r"(?<=^\w+)al$", "aux"), (r"(?<=^\w+(?:au|eu))$", "x"), (r"(?<=^\w+[^\Wsxz])(?= d[e'’]|$)", "s")),
)
