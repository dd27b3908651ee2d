"""phrasewright.toml: a project's languages, and which file is translated into which."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from phrasewright.errors import InputError, first_problem
from phrasewright.files.formats.plural_forms import without_form
from phrasewright.files.formats.registry import FORMATS, HEAD_BYTES, format_of, read_file
from phrasewright.files.output import real
from phrasewright.language.codes import is_language_code
from phrasewright.text.messages.registry import syntax_named
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Formality

CONFIG_NAME = "phrasewright.toml"

_LANGUAGE_FIELDS = ("lang", "posix", "android")
_FIELD = re.compile(r"\{(\w*)\}")


def _code(text: str) -> str:
    if not is_language_code(text):
        raise ValueError(f"{text!r} is not a code such as de or de-DE")
    return text.strip()


def _format(name: str) -> str:
    if name.lower() not in FORMATS:
        raise ValueError(f"there is no format {name!r}; there are {', '.join(FORMATS)}")
    return name.lower()


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


_Code = Annotated[str, AfterValidator(_code)]
_Formality = Annotated[Formality, BeforeValidator(_lower)]
_Strings = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class FileRule(BaseModel, extra="forbid"):
    source: str
    target: str
    format: Annotated[str, AfterValidator(_format)] | None = None
    syntax: Annotated[str, AfterValidator(lambda name: name and syntax_named(name).name)] = ""
    copied: _Strings = Field([], alias="copy")
    ignore: _Strings = []
    names: dict[str, str] = {}  # what {lang} is for a language, where that is not its code


class Config(BaseModel, extra="forbid"):
    source: _Code
    targets: Annotated[
        list[_Code],
        BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value),
        Field(min_length=1),
    ]
    files: list[FileRule] = Field(min_length=1)
    model: str | None = None
    glossary: str | None = None
    memory: _Strings = []
    formality: _Formality | dict[str, _Formality] = {}
    min_confidence: float | None = Field(None, ge=0, le=1)
    mark_for_review: bool = True
    outdated: Annotated[Literal["keep", "replace"], BeforeValidator(_lower)] = "keep"

    def formality_of(self, to: str) -> Formality | None:
        given = self.formality if isinstance(self.formality, str) else self.formality.get(to)
        return split_formality(to)[1] or given


@dataclass(frozen=True)
class Pairing:
    """A source file and one of its translations, both relative to the project's folder."""

    source: Path
    target: Path
    to: str
    format: str
    rule: FileRule
    folder: Path | None  # that a pattern of sources begins with


def spellings(key: str) -> tuple[str, ...]:
    """A plural form is `files[one]`, and in a file `files_one` or `files.one`. `files` names all the forms."""
    stem = without_form(key)
    form = key[len(stem) + 1 : -1]
    return (key, stem, f"{stem}_{form}", f"{stem}.{form}") if form else (key,)


def matches(key: str, patterns: list[str]) -> bool:
    return any(each in spellings(key) or fnmatchcase(without_form(key), each) for each in patterns)


def read_config(root: Path) -> Config:
    try:
        config = Config.model_validate(tomllib.loads((root / CONFIG_NAME).read_text("utf-8-sig")))
    except FileNotFoundError as error:
        raise InputError(f"there is no {CONFIG_NAME} in this folder; `phrasewright init` writes one") from error
    except ValidationError as error:
        raise InputError(f"{CONFIG_NAME}: {first_problem(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{CONFIG_NAME}: {error}") from error
    named = [
        *([] if isinstance(config.formality, str) else config.formality),
        *(to for rule in config.files for to in rule.names),
    ]
    if unknown := [to for to in named if to not in config.targets]:
        raise InputError(f"{CONFIG_NAME}: {unknown[0]!r} has a formality or a name, but is not among the targets")
    if config.source in config.targets:
        raise InputError(f"{CONFIG_NAME}: {config.source!r} is the source, so it cannot be a target")
    return config


def pairings(config: Config, root: Path) -> list[Pairing]:
    found = [
        each
        for number, rule in enumerate(config.files)
        for each in _of_rule(config, root, rule, f"{CONFIG_NAME}: files.{number}")
    ]
    # A pattern such as docs/**/*.md may also match the translations.
    targets = {real(root / each.target) for each in found if each.target != each.source}
    found = [each for each in found if each.folder is None or real(root / each.source) not in targets]
    read = {
        real(root / name)
        for name in (*(str(each.source) for each in found), CONFIG_NAME, *config.memory, config.glossary or CONFIG_NAME)
    }
    written: set[Path] = set()
    for each in found:
        path = real(root / each.target)
        if FORMATS[each.format].holds_all_languages and each.source == each.target:
            continue
        if path in read or path in written:
            cause = "is also an input" if path in read else "would be written twice; put {lang} or {path} into it"
            raise InputError(f"{CONFIG_NAME}: the target {each.target} {cause}")
        if not path.is_relative_to(real(root)):
            raise InputError(f"{CONFIG_NAME}: the target {each.target} lies outside the project's folder")
        written.add(path)
    return found


def _of_rule(config: Config, root: Path, rule: FileRule, place: str) -> Iterator[Pairing]:
    pattern = Path(rule.source.replace("\\", "/"))
    fixed = next((index for index, part in enumerate(pattern.parts) if "*" in part), None)
    folder = None if fixed is None else Path(*pattern.parts[:fixed])
    if pattern.is_absolute():
        raise InputError(f"{place}: give the source relative to the project's folder")
    sources = [pattern] if folder is None else sorted(each.relative_to(root) for each in root.glob(str(pattern)))
    if not (sources := [each for each in sources if (root / each).is_file()]):
        raise InputError(f"{place}: there is no file {rule.source}")
    for source in sources:
        known = format_of(source, read_file(root / source, HEAD_BYTES))
        if not (name := rule.format or (known and known.name)):
            raise InputError(f'{place}: the type of {source} is not known; name it with format = "..."')
        for to in dict.fromkeys(config.targets):
            fields = language_fields(to, rule.names) | {
                "name": source.name,
                "stem": source.stem,
                "suffix": source.suffix,
            }
            fields["path"] = source.relative_to(source.parent if folder is None else folder).as_posix()
            if unknown := set(_FIELD.findall(rule.target)) - fields.keys():
                raise InputError(
                    f"{place}: the target has {{{unknown.pop()}}}; it may use "
                    f"{', '.join(f'{{{each}}}' for each in fields)}"
                )
            yield Pairing(source, Path(rule.target.replace("\\", "/").format_map(fields)), to, name, rule, folder)


def is_named_like_a_target(name: str, to: str, rule: FileRule) -> bool:
    """Whether the rule would write this file, if its source existed."""
    fields = language_fields(to, rule.names)
    parts = _FIELD.split(Path(rule.target.replace("\\", "/")).as_posix())
    pattern = ""
    for index, part in enumerate(parts):
        if index % 2 == 0:
            pattern += re.escape(part)
        elif part in fields:
            pattern += re.escape(fields[part])
        else:
            pattern += ".*" if part == "path" else "[^/]*"
    return bool(re.fullmatch(pattern, name))


def language_fields(to: str, names: dict[str, str]) -> dict[str, str]:
    language, *rest = re.split("[-_]", to)
    android = f"{language}-r{rest[0]}" if len(rest) == 1 and len(rest[0]) == 2 else "+".join(["b", language, *rest])
    own = to, to.replace("-", "_"), android if rest else language
    return {name: names.get(to, value) for name, value in zip(_LANGUAGE_FIELDS, own, strict=True)}
