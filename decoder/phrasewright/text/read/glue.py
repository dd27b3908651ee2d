"""Joins a placeholder with what must move with it: `%d%%`, `{w}x{h}`, `%s.txt`, and the quotes in `"%s"`."""

from phrasewright.language.scripts import is_unspaced
from phrasewright.language.table import rules_of
from phrasewright.text.atoms import Atom, Kind

_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "„": "“", "«": "»"}
_CONNECTORS = frozenset("/:.-–_×*+=@#|,")
_LONGEST_AFFIX = 3


def glue_placeholders(text: str, atoms: list[Atom], target_language: str) -> list[Atom]:
    result: list[Atom] = []
    index = 0
    while index < len(atoms):
        atom = atoms[index]
        index += 1
        if _is_variable(atom):
            first = index - 1
            while result and _is_prefix(result[-1]):
                result.pop()
                first -= 1
            index = _run_end(atoms, index)
            atom = _merge(atoms[first:index], atom)
        elif len(result) > 1 and _is_numbered_code(result[-2], result[-1], atom):
            connector, name = result.pop(), result.pop()
            atom = _merge([name, connector, atom], name if name.kind is Kind.FIXED else atom)
        if atom.kind is Kind.FIXED and atom.stand_in != "itself" and not atom.targets and result and index < len(atoms):
            opening, closing = result[-1], atoms[index]
            if opening.kind is closing.kind is Kind.PUNCTUATION and _QUOTES.get(opening.text) == closing.text:
                inner, atom = atom, _merge([result.pop(), atom, closing], atom)
                atom.stand_in = "name"
                is_code = text[opening.start - 1 : opening.start] == "="
                is_foreign = opening.text == '"' and rules_of(target_language).rejects_straight_quotes and not is_code
                if opening.text == "“" or is_foreign:
                    atom.quoted = text[inner.start : inner.end]
                index += 1
        result.append(atom)
    return result


def _is_variable(atom: Atom) -> bool:
    return atom.kind is Kind.FIXED and atom.link == "placeholder" and atom.stand_in != "itself"


def _is_numbered_code(name: Atom, connector: Atom, number: Atom) -> bool:
    """Match `localhost:8080`, `1:25000`, `size=100` and `SHA-256`, but not `Error:404` or `mid-2020`."""
    if number.link != "placeholder" or not number.text[0].isdigit() or connector.kind is not Kind.PUNCTUATION:
        return False
    is_word = name.kind is Kind.WORD and name.text.isascii() and not name.is_markup
    if connector.text == "-":
        return is_word and name.text.isupper()
    is_fixed = name.kind is Kind.FIXED and name.link == "placeholder" and not name.targets
    return connector.text in (":", "=") and (is_fixed or (is_word and not name.text.istitle()))


def _is_affix(atom: Atom) -> bool:
    is_short = len(atom.text) <= _LONGEST_AFFIX or atom.text.isdigit()
    return atom.kind is Kind.WORD and is_short and not atom.is_markup and not is_unspaced(atom.text[0])


def _is_prefix(atom: Atom) -> bool:
    return _is_affix(atom) or (atom.kind is Kind.PUNCTUATION and atom.text in "#$€£@+")


def _run_end(atoms: list[Atom], end: int) -> int:
    while end < len(atoms):
        atom = atoms[end]
        following = atoms[end + 1] if end + 1 < len(atoms) else None
        is_punctuation = atom.kind is Kind.PUNCTUATION
        is_placeholder = atom.kind is Kind.FIXED and atom.link == "placeholder"
        if is_placeholder or _is_affix(atom) or (is_punctuation and atom.text in "%°"):
            end += 1
        elif is_punctuation and atom.text in _CONNECTORS and following:
            is_extension = atom.text == "." and following.kind is Kind.WORD and following.text.islower()
            if not (_is_variable(following) or (is_extension and not following.is_markup)):
                break
            end += 2
        else:
            break
    return end


def _merge(run: list[Atom], main: Atom) -> Atom:
    if len(run) == 1:
        return main
    return Atom(
        Kind.FIXED,
        run[0].start,
        run[-1].end,
        "".join(atom.text for atom in run),
        link="placeholder",
        stand_in=main.stand_in,
        is_markup=any(atom.is_markup for atom in run),
        in_cdata=main.in_cdata,
    )
