"""How long a text is in each language, beside its English. A Chinese, Japanese or Korean character counts as 2.5."""

from phrasewright.language.codes import base_language

# The medians of the training projects' strings of over 30 characters.
_BY_LENGTH = {
    0.75: "am zh yue",
    0.85: "he",
    0.95: "ar th",
    1.0: "en nn",
    1.05: "az bs cs da et fa fi hr is nb sl sv",
    1.15: "bg gl hi hu mk ms nl pt ro ru ur uz",
    1.2: "ca de es ga it ja sq sw te",
    1.25: "el fr kn ml ta",
}
_LENGTHS = {language: length for length, languages in _BY_LENGTH.items() for language in languages.split()}
_USUAL = 1.1


def length_ratio(source: str, target: str) -> float:
    return _LENGTHS.get(base_language(target), _USUAL) / _LENGTHS.get(base_language(source), _USUAL)
