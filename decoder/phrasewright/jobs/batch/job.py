"""Runs a batch job's tasks, and journals each segment as it finishes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.registry import read_document, read_file
from phrasewright.files.memories.memory import Memory
from phrasewright.files.output import real
from phrasewright.jobs.batch.journal import STATE_FOLDER, Journal
from phrasewright.jobs.batch.report import Report
from phrasewright.jobs.batch.shards import Shard
from phrasewright.jobs.batch.tasks import Layout, Task, Unusable
from phrasewright.jobs.review.page import ReviewPage
from phrasewright.jobs.route import Route
from phrasewright.jobs.runner import Run, Runner
from phrasewright.jobs.work import Policy, Work
from phrasewright_client.segments import Markup


@dataclass(frozen=True)
class BatchOptions:
    markup: Markup = "text"
    policy: Policy = field(default_factory=Policy)
    memories: Mapping[str, Memory] = field(default_factory=dict)
    review: ReviewPage | None = None
    reserved: Sequence[Path] = ()  # the job's other inputs and outputs


class BatchJob:
    def __init__(self, layout: Layout, routes: Mapping[str, Route], options: BatchOptions) -> None:
        self._layout, self._routes, self._options = layout, routes, options
        self.report = Report()
        self._bytes_left: dict[Run, int] = {}  # for the progress bar
        self._runner = Runner(self._count_unit)
        self._advance: Callable[[int], object] = lambda _: None

    def run(self) -> None:
        layout = self._layout
        layout.check_names()
        with self._claim() as folder:
            shard = (
                Shard(folder, *layout.shard, (task.name for task in layout.tasks())) if layout.shard[1] > 1 else None
            )
            self._run(lambda: (task for task in layout.tasks() if not shard or shard.has(task.name)))
            if not layout.has_tasks():
                self.report.error(layout.inputs, None, "it holds no file that can be translated")
            if shard:
                shard.finish(self.report)

    def _run(self, tasks: Callable[[], Iterator[Task | Unusable]]) -> None:
        with tqdm(
            total=self._layout.size(tasks()), unit="B", unit_scale=True, smoothing=0.02, disable=None
        ) as progress:
            self._advance = progress.update
            for task in self._by_model(tasks):
                if isinstance(task, Task):
                    self._start(task)
                elif task.is_error:
                    self.report.error(task.source, None, task.reason)
                else:
                    self.report.skip(task.source, task.reason)
            self._runner.wait()

    def _by_model(self, tasks: Callable[[], Iterator[Task | Unusable]]) -> Iterator[Task | Unusable]:
        for number, model in enumerate(dict.fromkeys(route.model for route in self._routes.values())):
            for task in tasks():
                if isinstance(task, Unusable):
                    if number == 0:
                        yield task
                elif task.to in self._routes and self._routes[task.to].model == model:
                    yield task

    @contextmanager
    def _claim(self) -> Iterator[Path]:
        folder = self._layout.outputs / STATE_FOLDER
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "{}-of-{}.lock".format(*self._layout.shard)
        try:
            lock = FileLock(path).acquire(timeout=0)
        except Timeout as error:
            raise InputError(f"another job is at work on this shard in {self._layout.outputs}") from error
        with lock:
            yield folder

    def _open(self, task: Task) -> Run:
        layout, options = self._layout, self._options
        source, output = layout.inputs / task.source, layout.outputs / task.output
        if (
            layout.is_input(task.output)
            or (output.exists() and output.samefile(source))
            or any(
                real(output).is_relative_to(real(each))
                for each in options.reserved
                if each.is_file() or not each.exists()
            )
        ):
            raise InputError(f"its output, {output}, would overwrite an input, or the report")
        journal = Journal(layout.outputs, task.output)
        journal.check_output()
        route = self._routes[task.to]
        purpose = Purpose(route.to, route.source, options.markup, source, layout.inputs)
        document = read_document(read_file(source), task.format, purpose)
        work = Work(document, replace(options.policy, memory=options.memories.get(task.to)))
        return Run(work, route, partial(self._finish, task), journal)

    def _start(self, task: Task) -> None:
        try:
            run = self._open(task)
        except (InputError, OSError) as error:
            self._fail(task, error)
            self._advance(self._layout.size_of(task))
            return
        self._bytes_left[run] = self._layout.size_of(task)
        self._runner.start(run)

    def _count_unit(self, run: Run, index: int) -> None:
        share = min(len(run.work.document.units[index].segment.text), self._bytes_left[run])
        self._bytes_left[run] -= share
        self._advance(share)

    def _finish(self, task: Task, run: Run) -> None:
        work, report = run.work, self.report
        self._advance(self._bytes_left.pop(run))
        assert run.journal
        try:
            if run.failure:
                raise run.failure
            state = run.journal.commit(work.output(), run.keys.values())
        except (InputError, OSError) as error:
            self._fail(task, error)
            return
        report.files[state] += 1
        report.segments.update(work.counts())
        report.segments.update(resumed=run.resumed, translated=-run.resumed)
        if state == "edited":
            report.warning(task.source, task.to, f"{task.output} was edited, and is left as it is")
        for line, message in work.errors():
            report.error(task.source, task.to, message, line)
        for line, message in work.warnings():
            if message not in run.route.notices:
                report.warning(task.source, task.to, message, line)
        if review := self._options.review:
            for unit, result in work.results():
                review.add(task.source.as_posix(), run.route.source, task.to, unit, result)

    def _fail(self, task: Task, error: InputError | OSError) -> None:
        self.report.files["failed"] += 1
        self.report.error(task.source, task.to, str(error))
