"""Everything about text that is fixed once a model and a language pair are chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from phrasewright.bundle import MANIFEST_NAME, Bundle
from phrasewright.errors import ModelError
from phrasewright.language.codes import Languages, base_language, named_script
from phrasewright.search.vocabulary import Vocabulary
from phrasewright.text.lexicon import Lexicon
from phrasewright.text.phrase_table import PhraseTable
from phrasewright.text.subwords import Subwords, load_subwords
from phrasewright_client.segments import Formality, OptionSources


@dataclass(frozen=True)
class Direction(Languages):
    prefix: list[int]
    source: Subwords
    target: Subwords
    vocabulary: Vocabulary
    lexicon_letters: str = ""
    table: PhraseTable | None = None  # if the table's options are asked for
    table_only: bool = False
    controls: Mapping[str, int] = field(default_factory=dict)
    confidence: Sequence[float] = ()
    target_script: str = ""  # if the model is known to write only that one

    @property
    def formality(self) -> Formality:
        return "informal" if self.controls.get("informal") in self.prefix else "formal"

    def informal(self) -> "Direction":
        return replace(self, prefix=[self.controls["informal"], *self.prefix])

    def backwards(self) -> "Direction":
        """Return a direction that reads the target language as the encoder would be shown it."""
        return replace(self, source_language=self.target_language, prefix=[], table=None, table_only=False)

    def fold(self, text: str) -> str:
        """Target text as the model knows it: it has seen the lexicon's letters as the unknown token."""
        return self.target.fold(text, self.lexicon_letters)


class Directions:
    """A bundle's language pairs, each loaded on first use."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.source, self.target = load_subwords(bundle.folder, bundle.manifest.tokenizer)
        special = bundle.manifest.tokenizer
        used = [token for pair in bundle.manifest.languages for token in (*pair.prefix, *pair.controls.values())]
        used += [
            *bundle.manifest.source_tokens.values(),
            *(pair.first_token or 0 for pair in bundle.manifest.languages),
        ]
        if not all(0 <= token < len(self.source.pieces) for token in used) or not all(
            0 <= token < len(self.target.pieces) for token in (special.start_id, special.end_id)
        ):
            raise ModelError(f"damaged bundle: {bundle.folder / MANIFEST_NAME} names a token that does not exist")
        self._vocabularies: dict[str | None, tuple[Vocabulary, str]] = {}
        self._tables: dict[str, PhraseTable] = {}
        self.get = lru_cache(maxsize=256)(self._get)

    def _get(self, source: str | None, target: str, options: OptionSources = "model") -> Direction:
        pair = self._bundle.pair(source, target)
        if pair.lexicon not in self._vocabularies:
            self._vocabularies[pair.lexicon] = self._load(pair.lexicon)
        vocabulary, letters = self._vocabularies[pair.lexicon]
        vocabulary = vocabulary if pair.first_token is None else vocabulary.starting_with(pair.first_token)
        table = None
        if pair.table and options != "model":
            if pair.table not in self._tables:
                self._tables[pair.table] = PhraseTable(self._bundle.folder / pair.table, self.target, letters)
            table = self._tables[pair.table]
        languages = base_language(source or pair.source), base_language(pair.target)
        return Direction(
            *languages,
            pair.prefix,
            self.source,
            self.target,
            vocabulary,
            letters,
            table,
            options == "table",
            pair.controls,
            pair.confidence if options == "model" else (),
            named_script(pair.target),
        )

    def _load(self, lexicon_name: str | None) -> tuple[Vocabulary, str]:
        words = (self._bundle.folder / lexicon_name).read_text(encoding="utf-8").split() if lexicon_name else []
        lexicon, special = Lexicon(words, self.target.carries), self._bundle.manifest.tokenizer
        respell = lexicon.respell if words else None
        return Vocabulary(self.target.pieces, special.start_id, special.end_id, respell), lexicon.letters
