"""Writes the manual's reference of commands and of settings, and the settings' JSON Schema, from the code."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phrasewright.cli.main import EVERYDAY_COMMANDS, OTHER_COMMANDS, parser_for
from phrasewright.jobs.sync.project.settings import Config

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- `python .ci/reference.py` writes this page from the code. -->"
TYPES = {"string": "text", "array": "list", "object": "table", "boolean": "true or false"}


def cell(text: str) -> str:
    return text.replace("|", "\\|").replace("<", "&lt;").replace("*", "\\*") if "`" not in text else text


def row_of(action: argparse.Action) -> str:
    value = action.metavar or ("/".join(map(str, action.choices)) if action.choices else action.dest.upper())
    if action.choices and len(action.choices) > 4:
        value = action.dest.upper()
    name = ", ".join(action.option_strings) + f" {value}" * (action.nargs != 0)
    meaning = (action.help or "") % {"default": action.default}
    return f"| `{name.strip()}` | {cell(meaning[:1].upper() + meaning[1:])} |"


def commands_page() -> Iterator[str]:
    yield from ("# Commands", "", NOTICE, "", "`phrasewright COMMAND --help` prints the same options.")
    names = [*EVERYDAY_COMMANDS, *OTHER_COMMANDS]
    (commands,) = (each for each in parser_for(names)._actions if isinstance(each, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        yield from ("", f"## {name}", "", " ".join(filter(None, (parser.description, parser.epilog))))
        for group in parser._action_groups:
            rows = [row_of(action) for action in group._group_actions if action.dest != "help"]
            heading = "Arguments" if group is parser._positionals else group.title[0].upper() + group.title[1:]
            if rows:
                yield from ("", f"| {heading} | Meaning |", "|---|---|", *rows)
                yield from ("", group.description) if group.description else ()


def type_of(setting: dict[str, Any]) -> str:
    if "enum" in setting:
        return " or ".join(f"`{value}`" for value in setting["enum"])
    kinds = [each for each in setting.get("anyOf", []) if each.get("type") != "null"]
    return " or ".join(map(type_of, kinds)) or TYPES.get(setting["type"], setting["type"])


def table_of(schema: dict[str, Any]) -> Iterator[str]:
    yield from ("| Key | Type | Default | Meaning |", "|---|---|---|---|")
    for key, setting in schema["properties"].items():
        default = f"`{json.dumps(setting['default'])}`" if setting.get("default") else ""
        default = "Required" if key in schema["required"] else default
        yield f"| `{key}` | {type_of(setting)} | {default} | {setting['description']} |"


def settings_page(schema: dict[str, Any]) -> Iterator[str]:
    yield from ("# phrasewright.toml", "", NOTICE, "")
    yield "`phrasewright init` writes this file."
    yield "An editor can check it against [its JSON Schema](phrasewright.schema.json)."
    yield from ("", *table_of(schema), "", "## Each `[[files]]` table", "", *table_of(schema["$defs"]["FileRule"]), "")
    yield "[Files and their translations](paths.md) explains the patterns."


def pages() -> dict[Path, str]:
    schema = Config.model_json_schema()
    return {
        FOLDER / "commands.md": "\n".join(commands_page()) + "\n",
        FOLDER / "settings.md": "\n".join(settings_page(schema)) + "\n",
        FOLDER / "phrasewright.schema.json": json.dumps(schema, indent=2) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
