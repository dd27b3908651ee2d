"""How a sentence's search differs from the first one, after a fault showed in its result."""

from dataclasses import dataclass

from phrasewright.text.atoms import Atom


@dataclass(frozen=True)
class Remedy:
    is_careful: bool = False  # the search prunes less
    banned: frozenset[int] = frozenset()  # tokens that the model may not write
    shown_as_target: frozenset[Atom] = frozenset()  # terms whose target the encoder sees, in place of their source
    forced: frozenset[Atom] = frozenset()  # words that must be copied
    discourages_echo: bool = False

    def __or__(self, other: "Remedy") -> "Remedy":
        return Remedy(
            self.is_careful or other.is_careful,
            self.banned | other.banned,
            self.shown_as_target | other.shown_as_target,
            self.forced | other.forced,
            self.discourages_echo or other.discourages_echo,
        )
