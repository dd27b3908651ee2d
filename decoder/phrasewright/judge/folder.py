"""The folder that holds a built judge."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from phrasewright.errors import ModelError
from phrasewright.storage import refuse_newer_format

FORMAT_VERSION = 1
JUDGE_MANIFEST = "judge.json"
JUDGE_TOKENIZER = "tokenizer.model"


class JudgeManifest(BaseModel):
    format_version: int
    name: str  # of its model in `models/`
    languages: list[str]  # beside English
    head: dict[str, list[float] | list[list[float]]]


def read_manifest(folder: Path) -> JudgeManifest:
    try:
        manifest = JudgeManifest.model_validate_json((folder / JUDGE_MANIFEST).read_bytes())
    except (OSError, ValidationError) as error:
        raise ModelError(f"{folder} is no judge, or is damaged; `phrasewright export --judge` builds one") from error
    refuse_newer_format(folder, manifest.format_version, FORMAT_VERSION, ModelError)
    return manifest
