"""Who calls: bearer tokens, client certificates, and the team that each belongs to."""

import codecs
import hashlib
import hmac
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.service.callers.teams import DEFAULT_TEAM, TEAM_NAME, Team, read_teams
from phrasewright.service.statuses import UnauthenticatedError

_TEAM = b"team="


class Identity(NamedTuple):
    team: str = DEFAULT_TEAM
    settings: Team = Team()
    owner: str = ""  # of uploads: a named team, or else the token
    allows_drafts: bool = False


def read_tokens(path: Path) -> tuple[dict[bytes, str], list[str]]:
    """Return the team of each token on a sound line, and what is wrong with the other lines."""
    tokens: dict[bytes, str] = {}
    disputed = set()
    problems = []
    for number, line in enumerate(path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines(), 1):
        words = list(takewhile(lambda word: not word.startswith(b"#"), line.split()))
        try:
            if words:
                token, team = _token_and_team(words)
                if tokens.setdefault(token, team) != team:
                    disputed.add(token)
                    raise InputError(f"this token already belongs to the team {tokens[token]}")
        except InputError as error:
            problems.append(f"{path}: line {number}: {error}")
    if not tokens and not problems:
        problems.append(f"{path} holds no token; write one on each line")
    return {token: team for token, team in tokens.items() if token not in disputed}, problems


def _token_and_team(words: list[bytes]) -> tuple[bytes, str]:
    """No message quotes a word, which may be a secret."""
    teams = [word[len(_TEAM) :] for word in words if word.lower().startswith(_TEAM)]
    secrets = [word for word in words if not word.lower().startswith(_TEAM)]
    if not secrets:
        raise InputError("it names a team, but its token is empty")
    if len(secrets) > 1 or len(teams) > 1 or not all(0x20 < byte < 0x7F for byte in secrets[0]):
        raise InputError("a token is printable ASCII with no spaces, then maybe team=NAME")
    team = teams[0].decode(errors="replace").lower() if teams else DEFAULT_TEAM
    if not TEAM_NAME.fullmatch(team):
        raise InputError("a team's name has letters, digits, . _ and -")
    return secrets[0], team


class Access:
    """With no token file, every call is allowed."""

    def __init__(self, token_file: Path | None, team_file: Path | None = None) -> None:
        self.token_file, self.team_file = token_file, team_file
        self.load_tokens()
        self.load_teams()

    def load_tokens(self) -> None:
        """Whatever is wrong with the file, a token that it does not hold stops working."""
        tokens: dict[bytes, str] = {}
        problems: list[str] = []
        try:
            if self.token_file:
                tokens, problems = read_tokens(self.token_file)
        finally:
            self._tokens = tokens
        if problems:
            raise InputError("; ".join(problems))

    def load_teams(self) -> None:
        self._teams = read_teams(self.team_file) if self.team_file else {}

    def identify(self, offered: str, certificate: str = "", name: str = "API key") -> Identity:
        """A token's team goes before that of the certificate's common name."""
        tokens, teams, key = self._tokens, self._teams, offered.strip().encode(errors="replace")
        matches = [team for token, team in tokens.items() if hmac.compare_digest(key, token)]
        if self.token_file and not matches:
            raise UnauthenticatedError(f"a valid {name} is required")
        named = [*matches, *(team for team, settings in teams.items() if certificate in settings.certificates)]
        team = next((team for team in named if team != DEFAULT_TEAM), DEFAULT_TEAM)
        owner = hashlib.sha256(key * bool(tokens)).hexdigest() if team == DEFAULT_TEAM else team
        settings = teams.get(team, Team())
        has_teams = self.team_file is not None or any(each != DEFAULT_TEAM for each in tokens.values())
        return Identity(team, settings, owner, allows_drafts=settings.drafts or not has_teams)
