"""The errors that users are meant to see. Each message is one line that names the cause and the place."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class PhrasewrightError(Exception):
    """Base of every error that Phrasewright raises on purpose."""


class InputError(PhrasewrightError, ValueError):
    """A segment, glossary, file or setting cannot be used."""


class UnknownNameError(InputError):
    """No model or glossary has this name."""


class ModelError(PhrasewrightError):
    """A checkpoint or bundle cannot be found, read or run."""


class FetchError(ModelError):
    """The hub does not give a checkpoint."""


class NoSuchModelError(FetchError):
    """The hub has answered that it has none of that name."""


class UnavailableError(PhrasewrightError):
    """Triton cannot be reached, or it lost a batch. Trying again later may work."""


@contextmanager
def placed(name: object) -> Iterator[None]:
    """Puts a file's name before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}{', ' if str(error).startswith('line') else ': '}{error}") from error


def in_words(error: Exception) -> str:
    """Return an error's message. For one of the system's, that is the file and the cause, without a number."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
