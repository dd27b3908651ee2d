"""The published encoder that the judge was tuned from."""

TOKENIZER_NAME = "sentencepiece.bpe.model"
LAYERS = 8  # of its twelve
LINK_LAYER = 6  # whose token states give the word links
