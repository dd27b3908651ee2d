"""phrasewright.toml: a project's languages, and which file is translated into which."""

import tomllib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from phrasewright.errors import InputError, first_problem, placed
from phrasewright.files.formats.plural_forms import spellings, without_form
from phrasewright.files.formats.registry import FORMATS
from phrasewright.jobs.checks.findings import KINDS, Finding
from phrasewright.jobs.sync.project.boundary import all_inside, inside
from phrasewright.language.codes import base_language, is_language_code
from phrasewright.language.locale_names import code_of
from phrasewright.text.messages.registry import syntax_named
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Formality

CONFIG_NAME = "phrasewright.toml"


def _code(text: str) -> str:
    if is_language_code(text):
        return text.strip()
    if code := code_of(text.strip()):  # such as sr@latin
        return code
    raise ValueError(f"{text!r} is not a code such as de or de-DE")


def _format(name: str) -> str:
    if name.lower() not in FORMATS:
        raise ValueError(f"there is no format {name!r}; there are {', '.join(FORMATS)}")
    return name.lower()


def _kind(name: str) -> str:
    kind = name.lower().replace("_", "-")
    if kind not in KINDS:
        raise ValueError(f"there is no kind {name!r}; there are {', '.join(KINDS)}")
    return kind


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


_Kind = Annotated[str, AfterValidator(_kind)]
_Code = Annotated[str, AfterValidator(_code)]
_Formality = Annotated[Formality, BeforeValidator(_lower)]
_Strings = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
_Path = Annotated[str, AfterValidator(lambda path: path.replace("\\", "/").removeprefix("./"))]
_Paths = Annotated[list[_Path], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class FileRule(BaseModel, extra="forbid"):
    source: _Path
    target: _Path
    exclude: _Paths = []
    format: Annotated[str, AfterValidator(_format)] | None = None
    syntax: Annotated[str, AfterValidator(lambda name: name and syntax_named(name).name)] = ""
    copied: _Strings = Field([], alias="copy")
    ignore: _Strings = []
    names: dict[_Code, str] = {}  # what {lang} is for a language, where that is not its code


class Config(BaseModel, extra="forbid"):
    source: _Code
    targets: Annotated[
        list[_Code],
        BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value),
    ]
    upkeep: bool | list[_Code] = True  # of the languages that have a file and are no targets: all, none or these
    files: list[FileRule] = Field(min_length=1)
    exclude: _Paths = []
    model: str | dict[str, str] = {}  # for all languages, or by language
    glossary: str | None = None
    memory: _Strings = []
    formality: _Formality | dict[str, _Formality] = {}
    min_confidence: float | None = Field(None, ge=0, le=1)
    keep: _Strings = []  # names that stay as they are within strings
    text_names: _Strings = []  # further properties of pages that hold text for the reader
    max_length: dict[str, Annotated[int, Field(gt=0)]] = {}  # by a pattern of keys
    instructions: str = Field("", max_length=4000)  # for the language model, if drafts are asked for
    mark_for_review: bool = True
    outdated: Annotated[Literal["keep", "replace"], BeforeValidator(_lower)] = "keep"
    severity: dict[_Kind, Annotated[Literal["error", "warning", "off"], BeforeValidator(_lower)]] = {}
    silence: dict[_Kind, _Strings] = {}  # patterns of keys

    def judged(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """With the project's severities, and without what it has silenced."""
        for finding in findings:
            severity = self.severity.get(finding.kind, finding.severity)
            patterns = self.silence.get(finding.kind)
            if severity != "off" and not (patterns and finding.key and matches(finding.key, patterns)):
                yield finding._replace(severity=severity)

    def keeps_up(self, language: str) -> bool:
        if isinstance(self.upkeep, bool):
            return self.upkeep
        return language in self.upkeep or base_language(language) in self.upkeep

    def model_of(self, to: str) -> str | None:
        if isinstance(self.model, str):
            return self.model
        return next((self.model[name] for name in (to, base_language(to), "default") if name in self.model), None)

    def formality_of(self, to: str) -> Formality | None:
        given = self.formality if isinstance(self.formality, str) else self.formality.get(to)
        return split_formality(to)[1] or given


def matches(key: str, patterns: list[str]) -> bool:
    return any(each in spellings(key) or fnmatchcase(without_form(key), each) for each in patterns)


def read_config(root: Path) -> Config:
    try:
        config = Config.model_validate(tomllib.loads(inside(root, CONFIG_NAME).read_text("utf-8-sig")))
    except FileNotFoundError as error:
        raise InputError(f"there is no {CONFIG_NAME} in this folder; `phrasewright init` writes one") from error
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{CONFIG_NAME}: {first_problem(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{CONFIG_NAME}: {error}") from error
    named = [] if isinstance(config.formality, str) else config.formality
    if unknown := [to for to in named if to not in config.targets]:
        raise InputError(f"{CONFIG_NAME}: {unknown[0]!r} has a formality, but is not among the targets")
    languages = {"default", *config.targets, *map(base_language, config.targets)}
    if unknown := [to for to in config.model if to not in languages and not isinstance(config.model, str)]:
        raise InputError(f"{CONFIG_NAME}: {unknown[0]!r} has a model, but is not among the targets")
    with placed(CONFIG_NAME):
        # A model's name on the hub is no path, and passes.
        models = [config.model] if isinstance(config.model, str) else config.model.values()
        for name in filter(None, (*models, config.glossary, *config.memory)):
            all_inside(root, name)
    if config.source in config.targets:
        raise InputError(f"{CONFIG_NAME}: {config.source!r} is the source, so it cannot be a target")
    return config
