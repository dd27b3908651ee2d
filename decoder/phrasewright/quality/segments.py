"""A segment as the checks see it: its source, and the terms and protected text that any translation must have."""

from collections.abc import Iterator, Sequence

from phrasewright.errors import InputError
from phrasewright.language.codes import Languages, base_language
from phrasewright.language.plurals import categories
from phrasewright.quality.analysis import Analysis, analysed
from phrasewright.quality.finding import Context, Finding, Form
from phrasewright.quality.profiles import Profile, refusals
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.messages.message import Message
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.read.markup import read_markup
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright.text.terms.matching import apply_terms
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Segment


class Original:
    """Raises InputError for a bad segment."""

    def __init__(
        self,
        segment: Segment,
        syntax: Syntax,
        languages: tuple[str, str],
        glossaries: Sequence[Glossary],
        lexer: Lexer,
        reading: Reading = USUAL,
    ) -> None:
        self.segment = segment
        self.source = analysed(segment.text, syntax, segment.markup, reading)
        bases = Languages(*map(base_language, languages))
        self.message = Message(segment, syntax, bases.target_language, reading)
        terms: list[Atom] = []
        forbidden: list[str] = []
        literals = [segment.text[start:end] for start, end in segment.protected]
        for branch in self.message.branches:
            text = branch.segment.text
            atoms = lexer.cut(text, read_markup(text, segment.markup, reading), has_entities=segment.markup != "text")
            forbidden += [word for glossary in glossaries for word in glossary._forbidden_in(atoms)]
            atoms = apply_terms(atoms, glossaries, bases, []) if any(glossaries) else atoms
            terms += [atom for atom in atoms if atom.link == "term"]
            literals += [atom.text for atom in atoms if self._is_literal(atom)]
        form = _form_of(segment, bases.target_language)
        self.context = Context(*languages, form, None, segment.max_length, terms, forbidden, literals)

    def analysed(self, text: str) -> Analysis:
        return analysed(text, self.source.syntax, self.source.markup, self.source.reading)

    def refusals(self, text: str) -> Iterator[Finding]:
        """Yield why the text will not do as a draft."""
        return refusals(Profile.DRAFT, self.source, self.analysed(text), self.context)

    def _is_literal(self, atom: Atom) -> bool:
        """A path is one. A number may be written in the target's way, a name may inflect, and variables have checks."""
        is_placeholder = atom.kind is Kind.FIXED and atom.link == "placeholder" and atom.stand_in != "itself"
        is_checked = any(code.name == atom.text for code in self.source.codes) or "://" in atom.text
        return (
            is_placeholder
            and atom.text.isascii()
            and len(atom.text) > 2
            and not is_checked
            and not atom.text.startswith("<")
        )


def _form_of(segment: Segment, language: str) -> Form | None:
    """A plural form comes with a number that it is for. Arabic's for 0, 1 and 2 serve no other, and say it in words."""
    if len(segment.stand_ins) != 1:
        return None
    number = segment.stand_ins[0][1]
    try:
        sample = next((each for each in categories(language).values() if each.number == number), None)
    except InputError:
        return None
    if sample is None or sample.needs_count or (sample.serves_zero and number != "0"):
        return None
    return "few"
