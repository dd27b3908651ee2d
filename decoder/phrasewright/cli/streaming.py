"""Reads ahead on a thread, so that a file fills batches while a line typed alone is answered at once."""

import queue
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def read_ahead(items: Iterable[T], limit: int) -> Iterator[T]:
    handed: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(limit)

    def produce() -> None:
        try:
            for item in items:
                handed.put((item,))
        except BaseException as error:
            handed.put(error)
        else:
            handed.put(None)

    threading.Thread(target=produce, daemon=True).start()
    while (entry := handed.get()) is not None:
        if isinstance(entry, BaseException):
            raise entry
        yield entry[0]
