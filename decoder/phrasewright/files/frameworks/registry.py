"""Every framework, and what they say together."""

from functools import lru_cache
from pathlib import Path

from phrasewright.files.frameworks.android import Android
from phrasewright.files.frameworks.angular import Angular
from phrasewright.files.frameworks.apple import Apple
from phrasewright.files.frameworks.common import Common
from phrasewright.files.frameworks.docusaurus import Docusaurus
from phrasewright.files.frameworks.dotnet import DotNet
from phrasewright.files.frameworks.flutter import Flutter
from phrasewright.files.frameworks.framework import Framework, Leaf
from phrasewright.files.frameworks.gettext import Gettext
from phrasewright.files.frameworks.hugo import Hugo
from phrasewright.files.frameworks.inlang import Inlang
from phrasewright.files.frameworks.intl import Intl
from phrasewright.files.frameworks.java import Java
from phrasewright.files.frameworks.jekyll import Jekyll
from phrasewright.files.frameworks.laravel import Laravel
from phrasewright.files.frameworks.mkdocs import MkDocs
from phrasewright.files.frameworks.qt import Qt
from phrasewright.files.frameworks.rails import Rails
from phrasewright.files.frameworks.slang import Slang
from phrasewright.files.frameworks.starlight import Starlight
from phrasewright.files.frameworks.symfony import Symfony
from phrasewright.files.frameworks.vitepress import VitePress

FRAMEWORKS: list[Framework] = [
    Android(),
    Angular(),
    Apple(),
    Docusaurus(),
    DotNet(),
    Flutter(),
    Gettext(),
    Hugo(),
    Inlang(),
    Intl(),
    Java(),
    Jekyll(),
    Laravel(),
    MkDocs(),
    Qt(),
    Rails(),
    Slang(),
    Starlight(),
    Symfony(),
    VitePress(),
    Common(),
]
_WITH_VALUES = [each for each in FRAMEWORKS if type(each).value_of is not Framework.value_of]


def value_of(leaf: Leaf, source: str, to: str) -> str | None:
    for framework in _WITH_VALUES:
        if (value := framework.value_of(leaf, source, to)) is not None:
            return value
    return None


@lru_cache(maxsize=256)  # a reader asks for each string
def is_never_translated(file: Path) -> bool:
    return any(each.is_never_translated(file) for each in FRAMEWORKS)


def falls_back(file: Path, format_name: str, syntax: str) -> bool:
    return not any(each.lacks_fallback(file, format_name, syntax) for each in FRAMEWORKS)


@lru_cache(maxsize=16)  # a reader asks for each page
def site_of(pages: Path | None) -> tuple[Framework, Path]:
    """Return the generator and the root of the site that a folder lies in. The plain Framework stands for none."""
    for folder in (pages, *pages.parents) if pages else ():
        for framework in FRAMEWORKS:
            if framework.is_site(folder):
                return framework, folder
        if (folder / ".git").exists() or (folder / "phrasewright.toml").exists():
            break
    return Framework(), Path()
