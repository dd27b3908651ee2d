"""Restores letters that the vocabulary lacks: the model's "?ffnen" is "Öffnen"."""

from collections.abc import Callable, Iterable

from phrasewright.search.vocabulary import UNKNOWN

_SHORTEST_STEM = 4


class Lexicon:
    """`words` come most frequent first."""

    def __init__(self, words: Iterable[str], carries: Callable[[str], bool]) -> None:
        self._stems: dict[str, str] = {}
        missing: set[str] = set()
        for word in words:
            missing.update(letter for letter in word if not carries(letter))
            masked = "".join(letter if carries(letter) else UNKNOWN for letter in word)
            for length in range(min(_SHORTEST_STEM, len(word)), len(word) + 1):
                if UNKNOWN in masked[:length]:
                    self._stems.setdefault(masked[:length], word[:length])
        self.letters = "".join(sorted(missing))

    def respell(self, text: str) -> str | None:
        """Respell by the longest known beginning, so that new compounds and inflections resolve too."""
        word = text.lstrip()
        for length in range(len(word), word.rfind(UNKNOWN), -1):
            if stem := self._stems.get(word[:length]):
                return text.removesuffix(word) + stem + word[length:]
        return None
