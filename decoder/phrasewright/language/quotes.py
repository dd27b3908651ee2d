"""Quotation marks, from CLDR 48. Babel does not carry them."""

_USUAL = "“”"
_OTHERS = {
    "«»": "am be bm br ca cv el eu fa fr ht hy ie it kk ky mg nb nn oc os pt-PT rm ru rw sc sg ti uk",
    "”“": "ar ur",
    "„“": "bg cs de et hr is ka lb lt mk sk sl",
    "„”": "bs ff hu pl ro sr",
    "””": "fi he rn se sn sv yi",
    "‘’": "ia nl tn",
    "「」": "ja",
    "»«": "ug",
}
_BY_CODE = {code: marks for marks, codes in _OTHERS.items() for code in codes.split()}


def quotes_of(tag: str, language: str) -> str:
    return _BY_CODE.get(tag) or _BY_CODE.get(language, _USUAL)
