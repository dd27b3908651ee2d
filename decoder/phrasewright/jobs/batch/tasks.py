"""Which output is made from which input."""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.formats.registry import HEAD_BYTES, format_of, read_file
from phrasewright.files.output import real
from phrasewright.jobs.batch.journal import STATE_FOLDER

_FIELDS = ("lang", "name", "stem", "suffix")


@dataclass(frozen=True)
class Task:
    source: Path  # relative to the input folder
    to: str
    output: Path  # relative to the output folder
    format: str

    @property
    def name(self) -> str:
        return f"{self.source.as_posix()}:{self.to}"


@dataclass(frozen=True)
class Unusable:
    source: Path
    reason: str
    is_error: bool = False

    @property
    def name(self) -> str:
        return f"{self.source.as_posix()}:"


@dataclass(frozen=True)
class Layout:
    inputs: Path
    outputs: Path
    languages: Sequence[str]
    template: str = "{name}"
    format: str | None = None
    shard: tuple[int, int] = (0, 1)

    def __post_init__(self) -> None:
        if not self.inputs.is_dir():
            raise InputError(f"{self.inputs} is not a folder; `phrasewright translate` takes a single file")
        if real(self.inputs) == real(self.outputs):
            raise InputError(f"{self.outputs}: the output folder must differ from the input folder")
        if self.outputs.exists() and not self.outputs.is_dir():
            raise InputError(f"{self.outputs} is not a folder")
        rest = re.sub(rf"\{{(?:{'|'.join(_FIELDS)})\}}", "x", self.template)
        if "{" in rest or "}" in rest:
            raise InputError(f"the output name {self.template!r} may use only {', '.join(f'{{{f}}}' for f in _FIELDS)}")
        if not Path(rest).name or Path(rest).is_absolute() or ".." in Path(rest).parts:
            raise InputError(f"the output name {self.template!r} must name a file inside the output folder")

    def check_names(self) -> None:
        """Refuses a template that gives two inputs one output."""
        taken: set[int] = set()
        for task in self.tasks() if "{name}" not in self.template else ():
            if isinstance(task, Task):
                if hash(task.output) in taken:
                    raise InputError(f"{task.source} and another file would both become {task.output}; use {{stem}}")
                taken.add(hash(task.output))

    def size(self, tasks: Iterable[Task | Unusable]) -> int:
        return sum(self.size_of(task) for task in tasks if isinstance(task, Task))

    def size_of(self, task: Task) -> int:
        try:
            return (self.inputs / task.source).stat().st_size
        except OSError:
            return 0  # reported when it is read

    def tasks(self, folder: Path = Path()) -> Iterator[Task | Unusable]:
        try:
            names = sorted(os.listdir(self.inputs / folder))  # noqa: PTH208 (strings take less memory than paths)
        except OSError as error:
            yield Unusable(folder, error.strerror or str(error), is_error=True)
            return
        for name in names:
            source, path = folder / name, self.inputs / folder / name
            try:
                if name.startswith("."):
                    yield Unusable(source, "hidden")
                elif path.is_dir() and not path.is_symlink():
                    yield from self._folder_tasks(source)
                elif not stat.S_ISREG(path.stat().st_mode):
                    yield Unusable(source, "not a plain file")
                elif not (kind := self.format or self._format_of(path)):
                    yield Unusable(source, "not a locale file" if format_of(path) else "unknown type")
                else:
                    yield from (Task(source, to, self._output(source, to), kind) for to in self.languages)
            except OSError as error:
                yield Unusable(source, error.strerror or str(error), is_error=bool(self.format or format_of(path)))

    def _folder_tasks(self, folder: Path) -> Iterator[Task | Unusable]:
        if real(self.inputs / folder) == real(self.outputs):
            return
        if (self.inputs / folder / STATE_FOLDER).is_dir():
            yield Unusable(folder, "the output of another job")
        else:
            yield from self.tasks(folder)

    def _format_of(self, path: Path) -> str | None:
        known = format_of(path) and format_of(path, read_file(path, HEAD_BYTES))
        return (
            known.name
            if known and known.is_for_translation(Path(real(self.inputs).name, path.relative_to(self.inputs)))
            else None
        )

    def has_tasks(self) -> bool:
        """Say whether any shard has a task."""
        return any(isinstance(task, Task) or task.is_error for task in self.tasks())

    def _output(self, source: Path, to: str) -> Path:
        name = self.template.format(lang=to, name=source.name, stem=source.stem, suffix=source.suffix)
        return Path(to if len(self.languages) > 1 and "{lang}" not in self.template else "", source.parent, name)

    def is_input(self, output: Path) -> bool:
        """Say whether it is an input, also through a link or because the input folder lies in the output folder."""
        path, inputs, outputs = map(real, (self.outputs / output, self.inputs, self.outputs))
        return path.is_relative_to(inputs) and not (outputs.is_relative_to(inputs) and path.is_relative_to(outputs))
