"""Lets many callers share one judge. It is loaded for the first pair, and judges all that are waiting together."""

import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING

from phrasewright.language.codes import base_language, language_name

if TYPE_CHECKING:
    from phrasewright.judge.model import Judge, Opinion, Pair

log = logging.getLogger("phrasewright")

_MOST_AT_ONCE = 128


class SharedJudge:
    def __init__(self, load: Callable[[], "Judge"]) -> None:
        self._load = load
        self._waiting: queue.SimpleQueue[tuple[Pair, Future[Opinion | None]] | None] = queue.SimpleQueue()
        self._unknown: set[str] = set()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, pair: "Pair") -> Future["Opinion | None"]:
        """The result is None in a language that the judge does not know."""
        future: Future[Opinion | None] = Future()
        self._waiting.put((pair, future))
        return future

    def close(self) -> None:
        self._waiting.put(None)

    def _work(self) -> None:
        judge: Judge | None = None
        while first := self._waiting.get():
            batch = [first]
            while len(batch) < _MOST_AT_ONCE and not self._waiting.empty():
                if (each := self._waiting.get()) is None:
                    return
                batch.append(each)
            batch = [(pair, future) for pair, future in batch if future.set_running_or_notify_cancel()]
            try:
                judge = judge or self._load()
                self._answer(judge, batch)
            except Exception as error:  # each caller hears of it, and the next ones try again
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)

    def _answer(self, judge: "Judge", batch: list[tuple["Pair", Future["Opinion | None"]]]) -> None:
        known = []
        for pair, future in batch:
            unknown = {base_language(each) for each in pair.languages if not judge.knows(each)}
            for language in unknown - self._unknown:
                warn_of_unknown(language)
            self._unknown |= unknown
            if unknown:
                future.set_result(None)
            else:
                known.append((pair, future))
        for opinion, (_, future) in zip(judge.opinions([pair for pair, _ in known]), known, strict=True):
            future.set_result(opinion)


def warn_of_unknown(language: str) -> None:
    log.warning(
        "warning: the judge does not know %s, so nothing checks the meaning of its texts", language_name(language)
    )
