"""Romanian."""

from phrasewright.language.rules import Language

ROMANIAN = Language(
    negation=r"(?i)\b(?:(?P<none>nici ?(?:un|o)\w*|nimic)|nu|niciodată|fără|nici)\b|\bn-",
    implied_negation=r"(?i)\b(?:ne|in|im|dez)\w{4}|\b(?:e[șş]u|e[șş]ec|eroare|lips|interzis|go[al])",
    ordinals=("#-ul", "al #-lea"),
    formal=r"(?i)\b(?:dvs|dumneavoastră|vă|v(?=-)|ați|vostru|voastră|"
    r"(?!(?:spa|câ|bie|pere|jude|pie|fra|bărba)ți)\w+[aeiâ]ți)\b",
    informal=r"(?i)\b(?:tu|te|tine|tău|ta|tale|tăi|îți|ți|poți|vrei|vei|ai|\w*ești|(?!\w*vezi)\w{3,}ezi)\b",
    pronouns={"formal": "(?i:dvs|dumneavoastră)", "informal": "(?i:tine|tău|ta|tale|tăi)"},
)
