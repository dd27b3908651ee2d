"""The teams that share a server: their client certificates, shares and rate limits, from a TOML file."""

import re
import tomllib
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from phrasewright.errors import InputError, first_problem

DEFAULT_TEAM = "default"  # of every caller that is given no other
TEAM_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,62}")


class Team(BaseModel, frozen=True, extra="forbid"):
    certificates: tuple[str, ...] = ()  # common names
    share: float = Field(default=1.0, ge=0.01, le=1000)
    characters_per_minute: int | None = Field(default=None, gt=0)
    drafts: bool = False  # its text may be sent to the server's endpoint for drafts


def read_teams(path: Path) -> dict[str, Team]:
    try:
        given = TypeAdapter(dict[str, Team]).validate_python(tomllib.loads(path.read_text("utf-8-sig")))
    except ValueError as error:
        raise InputError(f"{path}: {first_problem(error) if isinstance(error, ValidationError) else error}") from error
    teams, owners = dict[str, Team](), dict[str, str]()
    for name, team in given.items():
        if not TEAM_NAME.fullmatch(name.lower()) or name.lower() in teams:
            raise InputError(f"{path}: [{name}]: a team has a name of its own, in letters, digits, . _ and -")
        teams[name.lower()] = team
        for certificate in team.certificates:
            if owners.setdefault(certificate, name) != name:
                raise InputError(f"{path}: {owners[certificate]} and {name} both have the certificate {certificate!r}")
    return teams
