"""The published encoder that the judge was tuned from."""

import logging
from pathlib import Path

from huggingface_hub import snapshot_download

from phrasewright.errors import FetchError

log = logging.getLogger("phrasewright")

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOKENIZER_NAME = "sentencepiece.bpe.model"
WEIGHTS_NAME = "model.safetensors"
EMBEDDINGS = "embeddings.word_embeddings.weight"
LAYERS = 8  # of its twelve
LINK_LAYER = 6  # whose token states give the word links
HEADS = 12

# The judge is stored as its difference from exactly these weights.
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


def fetch_published() -> Path:
    log.info("Fetching %s (480 MB), which the judge is built from. --no-judge does without it.", NAME)
    try:
        files = ["config.json", WEIGHTS_NAME, TOKENIZER_NAME]
        return Path(snapshot_download(NAME, revision=_REVISION, allow_patterns=files))
    except Exception as error:  # the hub client raises its own errors, its HTTP library's and the system's
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise FetchError(f"the judge's model {NAME} cannot be fetched: {reason}") from error
