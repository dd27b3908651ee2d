"""German."""

from collections.abc import Iterable, Iterator

import regex

from phrasewright.language.attested import lemma_of
from phrasewright.language.rules import SHORTEST_STEM, Inflection, Language, word_set

_ENDINGS = tuple("e en em er ern es n ns s se sen ses nen in innen".split())
_NO_S = regex.compile("(?:e[lnr]|or|s|ion|um)$")
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü", "au": "äu", "A": "Ä", "O": "Ö", "U": "Ü"}
_PARTICLE = regex.compile(
    "her(?:unter|auf|aus|vor)?|hinzu|zurück|zusammen|weiter|fest|hoch|frei|nach|auf|aus|ein|vor|mit|weg|ab|an|zu|"
)
_PREFIX = regex.compile(r"(?:be|ge|er|ver|zer|ent|emp|miss|über|unter)(?=[^aeiouäöü]*[aeiouäöü].)|")
# Strong verbs: the root, and what it is in the participle and in the third person if that differs.
_STRONG_ROOTS = {
    root: (participle, third[0] if third else None)
    for root, participle, *third in map(
        str.split,
        """bieg bog, biet bot, bind bund, bleib blieb, brech broch bricht, fahr fahr fährt, fall fall fällt,
        fang fang fängt, find fund, flieg flog, geb geb gibt, geh gang, greif griff, halt halt hält, heb hob,
        helf holf hilft, komm komm, lad lad lädt, lass lass lässt, lauf lauf läuft, les les liest, lier lor,
        meid mied, mess mess misst, nehm nomm nimmt, ruf ruf, scheid schied, schieb schob, schieß schoss,
        schlag schlag schlägt, schließ schloss, schneid schnitt, schreib schrieb, seh seh sieht,
        sprech sproch spricht, spring sprung, steh stand, steig stieg, trag trag trägt, treff troff trifft,
        tret tret tritt, weis wies, werf worf wirft, nenn nann, kenn kann, brenn brann, bring brach,
        denk dach, zieh zog, zwing zwung""".split(","),
    )
}


def _verb_parts(stem: str) -> tuple[str, str, str]:
    """Return a separable particle, an inseparable prefix and the root. The first two may be empty."""
    particle = _PARTICLE.match(stem)[0]
    particle = particle if len(stem) - len(particle) >= SHORTEST_STEM else ""
    prefix = _PREFIX.match(stem, len(particle))[0]
    return particle, prefix, stem[len(particle + prefix) :]


def _with_umlaut(noun: str) -> str:
    vowel = regex.search(r"(?:au|[aouAOU])(?=[^aeiouäöü]*(?:e[lnr])?$)", noun)
    return noun[: vowel.start()] + _UMLAUTS[vowel[0]] + noun[vowel.end() :] if vowel else noun


class _German(Language):
    def bases_of(self, word: str) -> Iterator[str]:
        for ending in (r"ung(?:en)?$", r"bar(?:e[mnrs]?)?$", r"er$"):
            yield regex.sub(ending, "en", regex.sub("^[Uu]n", "", word).lower())
        yield regex.sub("^(?:[Uu]n|[Ss]elbst)|s$", "", word)

    def respelled(self, text: str, variant: str) -> str:
        is_swiss = regex.fullmatch(r"(?i)de[-_](?:CH|LI)(?:[-_@]\w+)?", variant)
        return text.replace("ß", "ss") if is_swiss else text

    def changed_stems(self, word: str) -> Iterator[str]:
        if stem := self.verb_stem(word):
            particle, prefix, root = _verb_parts(stem)
            for each in filter(None, (root, *_STRONG_ROOTS.get(root, ()))):
                forms = (particle + infix + prefix + each for infix in ("", "ge", "zu"))
                yield from (form for form in forms if form == stem or _begins_a_form(form, word))
            yield from filter(None, [_attested(word, _conjugated(stem, "past"))])
        else:
            yield _with_umlaut(word)
            yield regex.sub("(?<=.{3})(?:um|us|a|o)$", "en", word)  # Datum, Daten

    def is_verb(self, word: str) -> bool:
        stem = self.verb_stem(word)
        return bool(stem and (not lemma_of(word, "de") or _attested(word, _conjugated(stem, "past"))))

    def likely_form(self, word: str, inflection: Inflection, is_borrowed: bool) -> str:
        """Return the likely form, if the word list has it.

        A compound that is not listed inflects as its last part does.
        """
        if inflection == "progressive":
            return word
        if stem := self.verb_stem(word):
            is_regular = not lemma_of(word, "de") and stem.endswith("ier")
            forms = list(_conjugated(stem, inflection))
            # A participle may be listed as an adjective of its own.
            listed = next((form for form in forms if lemma_of(form, "de") in (word, form)), None)
            return listed or (f"{stem}t" if is_regular else word)
        for start in range(len(word) - SHORTEST_STEM + 1):
            head = word[start].upper() + word[start + 1 :]
            if word[:start].rpartition(" ")[2][:1].islower() or lemma_of(head, "de") is None:
                continue
            guess = (
                f"{head}s" if is_borrowed and not _NO_S.search(head) else super().likely_form(head, inflection, False)
            )
            plural = _attested(head, [*[guess] * (guess != head), *_plurals(head)]) or head
            return word[:start] + (plural if word[start].isupper() else plural[0].lower() + plural[1:])
        return word


def _attested(lemma: str, forms: Iterable[str]) -> str | None:
    return next((form for form in forms if lemma_of(form, "de") == lemma), None)


def _begins_a_form(start: str, lemma: str) -> bool:
    return bool(_attested(lemma, (start + ending for ending in ("", "t", "et", "en", "n"))))


def _plurals(noun: str) -> Iterator[str]:
    """Return the plurals, in an order in which no case of the singular comes first."""
    if (changed := _with_umlaut(noun)) != noun:
        yield from (f"{changed}er", f"{changed}e", changed)
    if not noun.endswith(("er", "el", "en", "chen", "lein")):
        yield from [latin] if (latin := regex.sub("(?:um|us|a|o)$", "en", noun)) != noun else []
        yield from (noun + ending for ending in ("er", "e", "en", "nen", "n", "s"))


def _conjugated(stem: str, inflection: Inflection) -> Iterator[str]:
    """Yield what the participle or the third person may be, wherever the verb's root begins."""
    for start in range(len(stem) - SHORTEST_STEM + 1):
        before, root = stem[:start], stem[start:]
        if root in _STRONG_ROOTS:
            participle, third = _STRONG_ROOTS[root]
            endings = (
                [third]
                if inflection == "plural"
                else [f"{ge}{participle}{end}" for ge in ("ge", "") for end in ("en", "t")]
            )
            yield from (before + ending for ending in endings if ending)
    weak = stem + ("et" if regex.search("[dt]$|[bcfgk]n$|chn$", stem) else "t")
    if inflection == "past":
        yield from (f"{weak[:start]}ge{weak[start:]}" for start in range(len(stem) - SHORTEST_STEM + 1))
    yield weak


GERMAN = _German(
    formal=r"(?<=[\w,] )(?:Sie|Ihnen|Ihre?[mnrs]?)\b",
    informal=r"(?i)\b(?:du|dich|dir|dein(?:e[mnrs]?)?)\b",
    perhaps_formal=r"\b(?:Sie|Ihnen|Ihre?[mnrs]?)\b",  # at a sentence's start, it may be "she" or "they"
    pronouns={"formal": r"(?<=[\w,] )(?:Sie|Ihnen|Ihre?[mnrs]?)", "informal": r"(?i:du|dich|dir|dein(?:e[mnrs]?)?)"},
    ordinals_take_a_stop=True,
    capitalizes_nouns=True,
    has_full_word_list=True,
    negation=r"(?i)\b(?:(?P<none>kein\w*|nichts|niemand)|nicht|nie(?:mals)?|ohne|nein|weder)\b",
    implied_negation=r"(?i)\bun(?!d|ter|s)\w{3}|fehl|los\b|frei\b|\b(?:deakt|aus\b|erst\b|leer|inakt|nur\b|verboten)",
    abbreviations=word_set("bzw ggf inkl evtl vgl sog"),
    source_rules={"plural": "e en em er ern es n s nen"},
    endings=_ENDINGS,
    verb_endings=tuple(verb + rest for verb in ("t", "et", "en", "end", "nd") for rest in ("", *_ENDINGS[:6])),
    infinitive=r"(\p{Ll}{2,}?)(?:en|(?<=e[lr])n)",
    plurals=(
        (r"(?<=\b\p{Lu}\w*(?:ung|heit|keit|ion|schaft|tät|ei|ur|ik|enz|anz))$", "en"),
        (r"(?<=\b\p{Lu}\w*nis)$", "se"),
        (r"(?<=\b(?!Ge)\p{Lu}\w*e)$", "n"),
    ),
    compounds=True,
)
