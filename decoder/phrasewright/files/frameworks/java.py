"""Java's resource bundles."""

from phrasewright.files.frameworks.framework import Framework


class Java(Framework):
    unnamed_sources = {r"((?:.*/|)[^/_]+)\.properties": r"\1_{posix}.properties"}  # noqa: RUF012
