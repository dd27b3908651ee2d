"""A bundle on disk: its manifest, and the check that its files are whole."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from phrasewright.errors import InputError, ModelError, first_problem
from phrasewright.language.codes import (
    ANY_LANGUAGE,
    LanguagePair,
    choose_pair,
    closest_variant,
    fitting_pairs,
    standard_tag,
)
from phrasewright.machine import Precision
from phrasewright.search.planning import Codes
from phrasewright.storage import refuse_newer_format

FORMAT_VERSION = 3
MANIFEST_NAME = "manifest.json"
NATIVE_GRAPH = "native.onnx"  # beside a portable graph, if the model suits the native operators
CHAINED_GRAPH = "chained.onnx"  # the same, with our own products for x86

Head = tuple[int, int, float]  # layer, head, weight


class AlignmentHeads(BaseModel, frozen=True):
    link: list[Head]  # where the token just fed in came from
    ahead: list[Head]  # what the next token will translate
    links_ahead: bool = False  # the model has no such link heads, so those given are read one step earlier


class Graphs(BaseModel, frozen=True):
    encoder: str
    step: str
    step_in_place: str
    empty: str


class Tokenizer(BaseModel, frozen=True):
    source: str  # a SentencePiece model
    target: str
    source_ids: str | None = None  # a JSON file of each piece's id, where those are not SentencePiece's own
    target_ids: str | None = None
    start_id: int
    end_id: int

    @property
    def files(self) -> list[str]:
        return sorted({name for name in (self.source, self.target, self.source_ids, self.target_ids) if name})


class Shape(BaseModel, frozen=True):
    """The decoder's sizes."""

    layers: int
    heads: int
    head_size: int
    width: int


class Variant(BaseModel, frozen=True):
    """A second step graph, which plans. It shares the encoder and the empty model."""

    triton_prefix: str
    fingerprint: str


class Planner(BaseModel, frozen=True):
    codes: list[list[int]]  # for each code of a plan, the token of each value
    end_id: int  # follows the codes
    languages: tuple[str, str]
    variant: Variant | None = None  # without one, the bundle's own step graph plans, always

    @classmethod
    def numbered(cls, first: int, length: int, values: int, languages: tuple[str, str]) -> "Planner":
        codes = [list(range(start, start + values)) for start in range(first, first + length * values, values)]
        return cls(codes=codes, end_id=first + length * values, languages=languages)

    @property
    def search_codes(self) -> Codes:
        return Codes(tuple(map(tuple, self.codes)), self.end_id)


class Manifest(BaseModel, frozen=True):
    format_version: int
    name: str
    checkpoint: str  # the hub name or folder that it was exported from
    checkpoint_digest: str
    fingerprint: str
    precision: Precision
    shape: Shape
    languages: list[LanguagePair]
    tokenizer: Tokenizer
    graphs: Graphs
    alignment_heads: AlignmentHeads
    empty_model_takes_states: bool
    encoder_reads_target: bool  # it was pre-trained on the target language too, which helps in aligning
    calibrated: bool
    triton_prefix: str
    sha256: dict[str, str]
    planner: Planner | None = None
    source_tokens: dict[str, int] = {}  # by language; with these, `languages` has each target once

    @property
    def pairs(self) -> list[tuple[str, str]]:
        if not self.source_tokens:
            return [(pair.source, pair.target) for pair in self.languages]
        return [
            (source, pair.target) for source in self.source_tokens for pair in self.languages if source != pair.target
        ]

    @property
    def tables(self) -> str:
        return "-".join(self.sha256[pair.table][:16] for pair in self.languages if pair.table)

    @property
    def own_codes(self) -> Codes | None:
        """What the step graph expects before every translation."""
        return self.planner.search_codes if self.planner and not self.planner.variant else None

    def planned(self) -> "Manifest":
        """Return the bundle as if its planning step graph were the only one."""
        if not self.planner or not (variant := self.planner.variant):
            return self
        steps = {
            role: getattr(self.graphs, role).replace(self.triton_prefix, variant.triton_prefix)
            for role in ("step", "step_in_place")
        }
        planner = self.planner.model_copy(update={"variant": None})
        changes = {"graphs": self.graphs.model_copy(update=steps), "planner": planner}
        return self.model_copy(update=changes | variant.model_dump())

    @property
    def cache_type(self) -> str:
        return "float16" if self.precision == "float16" else "float32"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        manifest = _read_manifest(folder / MANIFEST_NAME)
        with ThreadPoolExecutor(4) as pool:  # hashing takes most of a model's time to start
            list(pool.map(_verify, [folder / name for name in manifest.sha256], manifest.sha256.values()))
        if problem := _inconsistency(manifest):
            raise ModelError(f"damaged bundle: {folder / MANIFEST_NAME} was edited: {problem}; export it again")
        return cls(folder, manifest)

    def pair(self, source: str | None, target: str) -> LanguagePair:
        pair, tokens = (
            choose_pair(self.manifest.languages, self.manifest.name, source, target),
            self.manifest.source_tokens,
        )
        if not tokens:
            return pair
        asked = standard_tag(source) if source and source != ANY_LANGUAGE else "en"
        if not (found := closest_variant(asked, list(tokens))):
            raise InputError(f"unknown language: model {self.manifest.name} cannot translate from {source!r}")
        return pair.model_copy(update={"source": found, "prefix": [tokens[found]]})

    def sources_for(self, source: str | None, target: str) -> set[str]:
        """Return the languages that it translates into `target` from, as far as they fit `source`."""
        pairs = fitting_pairs(self.manifest.languages, source, target)
        tokens = self.manifest.source_tokens
        if tokens and source and not closest_variant(standard_tag(source), list(tokens)):
            return set()
        return {pair.source for pair in pairs}

    def planner(self, source: str | None, target: str) -> Planner | None:
        planner = self.manifest.planner
        fits = planner and (not planner.variant or self.pair(source, target) == self.pair(*planner.languages))
        return planner if fits else None


def _inconsistency(manifest: Manifest) -> str:
    """Return what the manifest says of itself.

    The engine and the tokenizer check its numbers against their own files.
    """
    per_pair = (name for pair in manifest.languages for name in (pair.lexicon, pair.table) if name)
    graphs = (name for each in (manifest, manifest.planned()) for name in each.graphs.model_dump().values())
    if unlisted := {*graphs, *manifest.tokenizer.files, *per_pair} - manifest.sha256.keys():
        return f"{min(unlisted)} has no checksum"
    return "" if manifest.languages else "it has no languages"


def _verify(path: Path, expected: str) -> None:
    try:
        actual = file_sha256(path)
    except OSError as error:
        raise ModelError(f"damaged bundle: {path}: {error.strerror}; export it again") from error
    if actual != expected:
        raise ModelError(f"damaged bundle: {path} does not match its checksum; export it again")


def native_twin(graph: str, file_name: str = NATIVE_GRAPH) -> str:
    return f"{graph.rpartition('/')[0]}/{file_name}"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if isinstance(version, int):
            refuse_newer_format(path, version, FORMAT_VERSION, ModelError)
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise ModelError(f"damaged bundle: {path}: {first_problem(error)}") from error
    except (OSError, ValueError) as error:
        raise ModelError(f"damaged bundle: {path}: {error}") from error
