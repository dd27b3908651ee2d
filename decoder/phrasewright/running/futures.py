"""Futures that hold a translation, or the error of a bad segment."""

from concurrent.futures import Future
from typing import Any

from phrasewright.errors import InputError
from phrasewright_client.segments import Translation


def failed(error: InputError) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(error)
    return future


def outcome(future: Future[Translation]) -> Translation | InputError:
    try:
        return future.result()
    except InputError as error:
        return error
