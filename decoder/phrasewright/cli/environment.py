"""Lets a command's options come from PHRASEWRIGHT_* variables. The command line goes first."""

import argparse
import os

from phrasewright.errors import InputError

_SWITCHES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def take_defaults_from_environment(parser: argparse.ArgumentParser) -> None:
    """Call it after adding the options. `apply_environment` does the rest, once the command line is parsed."""
    actions = [action for action in parser._actions if action.option_strings and action.dest != "help"]
    parser.set_defaults(from_environment=[(action, action.default) for action in actions])
    for action in actions:
        action.help = action.help and action.help % {"default": action.default}
        action.default = None


def apply_environment(arguments: argparse.Namespace) -> None:
    for action, default in getattr(arguments, "from_environment", ()):
        if getattr(arguments, action.dest) is None:
            name = f"PHRASEWRIGHT_{action.dest.upper()}"
            text = os.environ.get(name, "").strip()
            setattr(arguments, action.dest, _read(action, name, text) if text else default)


def _read(action: argparse.Action, name: str, text: str) -> object:
    if action.nargs == 0:
        if text.lower() not in _SWITCHES:
            raise InputError(f"{name}: expected true or false, not {text!r}")
        return _SWITCHES[text.lower()]
    if isinstance(action, argparse._AppendAction):
        # A regular expression may hold commas.
        values = text.splitlines() if action.metavar == "REGEX" else text.replace(",", "\n").splitlines()
        return [value.strip() for value in values if value.strip()]
    if action.choices and text not in action.choices:
        raise InputError(f"{name}: expected one of {', '.join(action.choices)}, not {text!r}")
    try:
        return action.type(text) if callable(action.type) else text
    except argparse.ArgumentTypeError as error:
        raise InputError(f"{name}: {error}") from error
