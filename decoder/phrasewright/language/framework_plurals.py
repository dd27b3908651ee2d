"""Plural rules of the frameworks that have a table of their own, in gettext's notation."""

import re

from phrasewright.language.codes import base_language
from phrasewright.language.plurals import Sample, gettext_forms, gettext_rule

_ONE_FORM = "1; plural=0"
_LIKE_ENGLISH = "2; plural=n!=1"
_LIKE_FRENCH = "2; plural=n>1"
_ENDS_IN_ONE = "n%10==1 && n%100!=11"
_ENDS_IN_TWO_TO_FOUR = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)"

_IN_ALL = {
    "be bs hr ru sr uk": f"3; plural={_ENDS_IN_ONE} ? 0 : {_ENDS_IN_TWO_TO_FOUR} ? 1 : 2",
    "cs sk": "3; plural=n==1 ? 0 : n>=2 && n<=4 ? 1 : 2",
    "ga": "3; plural=n==1 ? 0 : n==2 ? 1 : 2",
    "lt": f"3; plural={_ENDS_IN_ONE} ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2",
    "sl": "4; plural=n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3",
    "mt": "4; plural=n==1 ? 0 : n==0 || (n%100>1 && n%100<11) ? 1 : n%100>10 && n%100<20 ? 2 : 3",
    "pl": f"3; plural=n==1 ? 0 : {_ENDS_IN_TWO_TO_FOUR} ? 1 : 2",
    "ro": "3; plural=n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2",
    "ar": "6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5",
}
# MessageSelector::getPluralIndex
_LARAVEL = _IN_ALL | {
    "af bn bg ca da de el en eo es et eu fa fi fo fur fy gl gu ha he hu is it ku lb ml mn mr nah nb ne nl nn no om "
    "or pa pap ps pt so sq sv sw ta te tk ur zu": _LIKE_ENGLISH,
    "am bh fil fr gun hi hy ln mg nso ti wa xbr": _LIKE_FRENCH,
    "mk": "2; plural=n%10!=1",
    "lv": f"3; plural=n==0 ? 0 : {_ENDS_IN_ONE} ? 1 : 2",
    "cy": "4; plural=n==1 ? 0 : n==2 ? 1 : n==8 || n==11 ? 2 : 3",
}
# TranslatorTrait::getPluralizationRule
_SYMFONY = _LARAVEL | {"oc": _LIKE_ENGLISH, "pt-BR": _LIKE_FRENCH}
# Linguist's numerus.cpp
_QT = _IN_ALL | {
    "bi bo dz fa fj gn hu id ja jv ko ms my na om su th tr tt vi yo za zh": _ONE_FORM,
    "aa ab af am as ay az ba bg bn ca co da de el en eo es et eu fi fo fur fy gl gu ha he hi ia ie it ka kk kl km kn "
    "ks ku kw ky la lb ln lo mg ml mn mr nb ne nl nn no nso oc or pa ps pt qu rm rn rw sd si sn so sq ss st sv sw ta "
    "te tg tk tn to ts ug ur uz vo wo xh yi zu": _LIKE_ENGLISH,
    "br fil fr hy pt-BR ti wa": _LIKE_FRENCH,
    "dv gv ik iu mi sa se sm": _IN_ALL["ga"],
    "is": f"2; plural={_ENDS_IN_ONE} ? 0 : 1",
    "lv": f"3; plural={_ENDS_IN_ONE} ? 0 : n!=0 ? 1 : 2",
    "mk": "3; plural=n%10==1 ? 0 : n%10==2 ? 1 : 2",
    "gd": "4; plural=n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3",
    "cy": "5; plural=n==0 ? 0 : n==1 ? 1 : n>=2 && n<=5 ? 2 : n==6 ? 3 : 4",
}


def _forms(table: dict[str, str], language: str) -> list[Sample] | None:
    rules = {code: rule for codes, rule in table.items() for code in codes.split()}
    rule = rules.get(language.replace("_", "-")) or rules.get(base_language(language))
    return gettext_forms(f"nplurals={rule};") if rule else None


def laravel_forms(language: str) -> list[Sample]:
    """For a language that it does not list, it always takes the first form. So does Symfony."""
    # Its list has regions, such as sr_RS, and no scripts, such as sr_Latn.
    has_a_script = re.search(r"[-_][A-Za-z]{4}\b", language)
    return (not has_a_script and _forms(_LARAVEL, language)) or [Sample("2", False)]


def symfony_forms(language: str) -> list[Sample]:
    return _forms(_SYMFONY, language) or [Sample("2", False)]


def qt_forms(language: str) -> list[Sample]:
    return _forms(_QT, language) or gettext_forms(gettext_rule(language)) or []
