"""What site generators have in common."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from babel import Locale, UnknownLocaleError

from phrasewright.files.frameworks.framework import Layout
from phrasewright.files.frameworks.language_list import ProjectFiles
from phrasewright.language.locale_names import code_of


def pages_beside_their_sources(project: ProjectFiles, folder: str) -> Iterator[Layout]:
    """Yield the layouts of pages that lie together, as a.md and a.de.md do. The source may name its language too."""
    own = f".{project.source}.md"
    pages = [name for name in project.names if name.startswith(folder) and name.endswith(".md")]
    has_named_sources = any(name.endswith(own) for name in pages)
    if has_named_sources:
        yield Layout(f"{folder}**/*{own}", f"{folder}**/*.{{lang}}.md")
    if any(not code_of(PurePosixPath(name).with_suffix("").suffix[1:]) for name in pages):
        yield Layout(f"{folder}**/*.md", f"{folder}**/*.{{lang}}.md", (f"{folder}**/*{own}",) * has_named_sources)


def pages_in_a_folder_for_each_language(
    project: ProjectFiles, folder: str, suffixes: tuple[str, ...]
) -> Iterator[Layout]:
    """The source's pages lie in a folder of their own, or at the top."""
    own = f"{folder}{project.source}/"
    sources = own if any(name.startswith(own) for name in project.names) else folder
    return (Layout(f"{sources}**/*{suffix}", f"{folder}{{lang}}/{{path}}") for suffix in suffixes)


def own_name(code: str) -> str:
    """Return what a language calls itself."""
    try:
        return Locale.parse(code, sep="-").get_display_name() or code
    except (UnknownLocaleError, ValueError):
        return code
