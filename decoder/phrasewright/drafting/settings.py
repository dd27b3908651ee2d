"""Where drafts come from, and which strings are sent there."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from phrasewright.errors import InputError

DEFAULT_BELOW = 0.5


@dataclass(frozen=True)
class DraftSettings:
    url: str
    model: str
    key: str = field(default="", repr=False)
    below: float = DEFAULT_BELOW  # the confidence under which a string is sent
    is_only: bool = False  # there is no local model
    most: int | None = None  # strings that may be sent
    instructions: str = ""

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        # No message quotes the URL, which may hold a secret.
        if not is_sound or parts.query or parts.fragment:
            raise InputError("--draft-url: expected a URL such as http://localhost:11434/v1")
        if parts.username or parts.password:
            raise InputError("--draft-url: give the key in PHRASEWRIGHT_DRAFT_KEY, and not in the URL")
        if not self.model:
            raise InputError("--draft-url needs --draft-model")
        if not all("!" <= character <= "~" for character in self.key):
            raise InputError("the key for drafts is printable ASCII with no spaces")
        if not 0 <= self.below <= 1:
            raise InputError(f"--draft-below is from 0 to 1, not {self.below}")

    @property
    def identity(self) -> str:
        """What the results depend on. The same model may move to another address."""
        return repr([self.model, self.below, self.is_only, self.instructions])
