"""Spreads segments over the search processes, and replaces one that dies. It lives on the event loop."""

import asyncio
import itertools
import logging
import multiprocessing
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from phrasewright.errors import UnavailableError
from phrasewright.running.scheduling.lanes import Caller
from phrasewright.service.observing.metrics import Metrics
from phrasewright.service.processes.messages import (
    Cancel,
    CheckedRequest,
    Done,
    Failed,
    Health,
    NewGlossaries,
    Order,
    UsageReport,
    WorkerConfig,
)
from phrasewright.service.processes.worker import work
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.segments import Segment

log = logging.getLogger("phrasewright")

# A segment that is in two processes as they die may be the cause.
_MOST_DEATHS = 2
_RESTART_SECONDS = 1.0


@dataclass
class _Pending:
    work: Order
    future: asyncio.Future[Done]
    process: "_Process | None" = None
    deaths: int = 0


class _Process:
    """Threads do the pipe's blocking work, so that a busy process cannot stall the loop."""

    def __init__(self, config: WorkerConfig, receive: Callable[["_Process", object], None], delay: float) -> None:
        self.pending: dict[int, _Pending] = {}
        self.by_team = Counter[str]()  # of the pending
        self.problem: str | None = "starting"
        context = multiprocessing.get_context("spawn")
        self._pipe, self._far_end = context.Pipe()
        self.process = context.Process(target=work, args=(self._far_end, config), daemon=True)
        self._sender = ThreadPoolExecutor(1)
        self._stopped = threading.Event()
        self._loop, self._receive = asyncio.get_running_loop(), receive
        self._sender.submit(self._start, delay)

    def _start(self, delay: float) -> None:
        try:
            if not self._stopped.wait(delay):
                self.process.start()
        finally:
            self._far_end.close()
            threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(EOFError, OSError):
                while True:
                    self._loop.call_soon_threadsafe(self._receive, self, self._pipe.recv())
            self._loop.call_soon_threadsafe(self._receive, self, None)

    def send(self, message: Order | Cancel | NewGlossaries) -> None:
        if not self._stopped.is_set():
            self._sender.submit(self._pipe.send, message)

    def stop(self) -> None:
        self._stopped.set()
        if self.process.pid:
            self.process.kill()
        self._sender.shutdown(cancel_futures=True)
        if self.process.pid:  # it may have been starting
            self.process.kill()
            self.process.join()


class Pool:
    """`changed` is called whenever `is_ready` or `fatal_problem` may have changed."""

    def __init__(self, config: WorkerConfig, size: int, metrics: Metrics, changed: Callable[[], None]) -> None:
        self._config, self._metrics, self._changed = config, metrics, changed
        self._ids = itertools.count()
        self._has_served = False
        self.fatal_problem: str | None = None
        self._processes = [_Process(config, self._receive, 0) for _ in range(size)]

    @property
    def is_ready(self) -> bool:
        return any(process.problem is None for process in self._processes)

    def submit(self, caller: Caller, route: CheckedRequest, segment: Segment) -> asyncio.Future[Done]:
        """Cancelling the future stops the work."""
        pending = _Pending(Order(next(self._ids), caller, route, segment), asyncio.get_running_loop().create_future())
        pending.future.add_done_callback(lambda _: self._withdraw(pending))
        self._assign(pending)
        return pending.future

    def close(self) -> None:
        processes, self._processes = self._processes, []
        for process in processes:
            process.stop()

    def set_glossaries(self, glossaries: dict[str, dict[str, Glossary]]) -> None:
        self._config = replace(self._config, glossaries=glossaries)
        for process in self._processes:
            process.send(NewGlossaries(glossaries))

    def _assign(self, pending: _Pending) -> None:
        """Each team's work is spread evenly, since a process shares its time among the teams that it has."""
        team = pending.work.caller.lane.team
        process = min(self._processes, key=lambda p: (p.problem is not None, p.by_team[team], len(p.pending)))
        pending.process = process
        process.by_team[team] += 1
        process.pending[pending.work.id] = pending
        process.send(pending.work)

    def _withdraw(self, pending: _Pending) -> None:
        assert pending.process
        pending.process.by_team[pending.work.caller.lane.team] -= 1
        if pending.process.pending.pop(pending.work.id, None):
            pending.process.send(Cancel(pending.work.id))

    def _receive(self, process: _Process, message: object) -> None:
        if process not in self._processes:
            return
        if isinstance(message, Done | Failed):
            pending = process.pending.pop(message.id, None)
            if pending is None or pending.future.done():
                return
            if isinstance(message, Done):
                pending.future.set_result(message)
            else:
                pending.future.set_exception(message.error)
        elif isinstance(message, UsageReport):
            self._metrics.add_usage(message.usage)
        elif isinstance(message, Health):
            self._note_health(process, message)
        else:
            self._replace(process)

    def _note_health(self, process: _Process, health: Health) -> None:
        if health.is_fatal and not self._has_served:
            self.fatal_problem = health.problem
        if health.problem != process.problem:
            fields = {"pid": process.process.pid, "problem": health.problem}
            log.info("search process is not ready" if health.problem else "search process is ready", extra=fields)
            process.problem = health.problem
            self._has_served = self._has_served or not health.problem
            self._changed()

    def _replace(self, process: _Process) -> None:
        process.stop()
        log.error("search process died", extra={"pid": process.process.pid, "exit_code": process.process.exitcode})
        self._metrics.restarts.inc()
        delay = _RESTART_SECONDS if process.problem else 0
        self._processes[self._processes.index(process)] = _Process(self._config, self._receive, delay)
        for pending in process.pending.values():
            pending.deaths += 1
            if pending.future.done():
                continue
            if pending.deaths < _MOST_DEATHS:
                self._assign(pending)
            else:
                pending.future.set_exception(UnavailableError("a search process died twice under this call"))
        self._changed()
