"""One JSON object a line, on standard error."""

import json
import logging
import traceback
from datetime import UTC, datetime

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message"}


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
        } | {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        if record.exc_info and record.exc_info[0]:
            # Not the exception's message, which may quote a user's text.
            frames = traceback.extract_tb(record.exc_info[2])
            fields["exception"] = record.exc_info[0].__name__
            fields["trace"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(fields, default=str)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    log = logging.getLogger("phrasewright")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.INFO)
