"""The errors that users are meant to see. Each message is one line that names the cause and the place."""


class PhrasewrightError(Exception):
    """Base of every error that Phrasewright raises on purpose."""


class InputError(PhrasewrightError, ValueError):
    """A segment, glossary, file or setting cannot be used."""


class ModelError(PhrasewrightError):
    """A checkpoint or bundle cannot be found, read or run."""
