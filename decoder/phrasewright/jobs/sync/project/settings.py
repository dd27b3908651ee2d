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
_ONE_OR_SEVERAL = BeforeValidator(
    lambda value: [value] if isinstance(value, str) else value, json_schema_input_type=str | list[str]
)
_Strings = Annotated[list[str], _ONE_OR_SEVERAL]
_Path = Annotated[str, AfterValidator(lambda path: path.replace("\\", "/").removeprefix("./"))]
_Paths = Annotated[list[_Path], _ONE_OR_SEVERAL]


class FileRule(BaseModel, extra="forbid", use_attribute_docstrings=True):
    """One or several source files, and the place of their translations."""

    source: _Path
    """The source file, or a pattern with `*` and `**`."""
    target: _Path
    """Where its translations lie, such as `locales/{lang}.json`."""
    exclude: _Paths = []
    """Patterns of sources to leave out."""
    format: Annotated[str, AfterValidator(_format)] | None = None
    """The file format. By default the extension decides."""
    syntax: Annotated[str, AfterValidator(lambda name: name and syntax_named(name).name)] = ""
    """The syntax of variables and plurals. By default the file's strings decide."""
    copied: _Strings = Field([], alias="copy")
    """Patterns of keys that keep the source's text."""
    ignore: _Strings = []
    """Patterns of keys whose translations are never added, updated or removed."""
    names: dict[_Code, str] = {}
    """What `{lang}` is for a language, where that is not its code, as in `{ pt-BR = "br" }`."""


class Config(BaseModel, extra="forbid", use_attribute_docstrings=True, title=CONFIG_NAME):
    """A project's languages, and which file is translated into which."""

    source: _Code
    """The language of the source files, such as `en`."""
    targets: Annotated[
        list[_Code],
        BeforeValidator(
            lambda value: value.replace(",", " ").split() if isinstance(value, str) else value,
            json_schema_input_type=str | list[str],
        ),
    ]
    """The languages that `sync` translates into."""
    upkeep: bool | list[_Code] = True
    """The languages beyond `targets` in which keys are renamed and removed too: all, none, or a list."""
    files: list[FileRule] = Field(min_length=1)
    """One `[[files]]` table for each source file or pattern."""
    exclude: _Paths = []
    """Patterns of sources to leave out, in every `[[files]]` table."""
    model: str | dict[str, str] = {}
    """The model for all languages, or a table of models by language, in which `default` serves the rest."""
    glossary: str | None = None
    """A file of terms. It has a column for each language, or `{lang}` in its name."""
    memory: _Strings = []
    """Files or folders of earlier translations, whose exact matches are reused."""
    formality: _Formality | dict[str, _Formality] = {}
    """`formal` or `informal`, for all languages or as a table by language. By default, people's texts decide."""
    min_confidence: float | None = Field(None, ge=0, le=1)
    """A less confident translation is marked for review, or is left out if its format has no mark."""
    keep: _Strings = []
    """Names that stay as they are within strings."""
    text_names: _Strings = []
    """Further properties and front matter keys of pages that hold text for the reader."""
    max_length: dict[str, Annotated[int, Field(gt=0)]] = {}
    """The most characters that a translation may have, by a pattern of keys, as in `{ "buttons.*" = 20 }`."""
    instructions: str = Field("", max_length=4000)
    """What a language model or an assistant is told about the project."""
    mark_for_review: bool = True
    """Whether new PO, XLIFF, Qt and xcstrings entries are marked for review. Otherwise they are written as finished."""
    outdated: Annotated[Literal["keep", "replace"], BeforeValidator(_lower)] = "keep"
    """Whether a person's text stays when its source changes, or is set aside and translated anew."""
    severity: dict[_Kind, Annotated[Literal["error", "warning", "off"], BeforeValidator(_lower)]] = {}
    """`error`, `warning` or `off` for a kind of finding, as in `{ term = "error" }`."""
    silence: dict[_Kind, _Strings] = {}
    """Patterns of keys for which a kind of finding is not reported, as in `{ number = ["recipes.*"] }`."""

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


def _misplaced_setting(error: ValidationError) -> str:
    """In TOML, a line at the end of the file belongs to the last table."""
    for problem in error.errors():
        place = problem["loc"]
        if problem["type"] == "extra_forbidden" and len(place) > 1 and place[-1] in Config.model_fields:
            return f"{place[-1]} is a setting of the whole project; move its line above the first [[files]]"
    return ""


def read_config(root: Path) -> Config:
    try:
        config = Config.model_validate(tomllib.loads(inside(root, CONFIG_NAME).read_text("utf-8-sig")))
    except FileNotFoundError as error:
        raise InputError(f"there is no {CONFIG_NAME} in this folder; `phrasewright init` writes one") from error
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{CONFIG_NAME}: {_misplaced_setting(error) or first_problem(error)}") from error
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
