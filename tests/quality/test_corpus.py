"""Model-labelled pairs for every kind of finding. A row names the kind that is found first, or None."""

import random
from dataclasses import replace

import pytest

from phrasewright import Glossary, InputError, Link, Segment
from phrasewright.quality.checks import (
    additions,
    changes,
    copied,
    language,
    length,
    marks,
    negation,
    numbers,
    plurals,
    tags,
    terms,
    variables,
    words,
)
from phrasewright.quality.profiles import TABLE, Profile, refusals, warnings
from phrasewright.quality.segments import Original
from phrasewright.quality.wording import message_of
from phrasewright.text.messages.registry import SYNTAXES, syntax_named
from phrasewright.text.read.words import any_text_lexer

SHIPPED = "Your order will be shipped tomorrow morning."
BACKUP = "The backup runs every night. Old copies are kept for a week. Do not unplug the disk while the light is on."
BACKUP_ES = "La copia de seguridad se ejecuta cada noche. Las copias antiguas se conservan una semana."
DAYS = "{n, plural, one {# day left} other {# days left}}"
DAYS_RU = "{n, plural, one {Остался # день} few {Осталось # дня} many {Осталось # дней} other {Осталось # дня}}"
FLUENT = "{ $n ->\n    [one] { $n } day\n   *[other] { $n } days\n}"
ANGULAR = "{VAR_PLURAL, plural, one {{INTERPOLATION} day} other {{INTERPOLATION} days}}"
TAB = {"terms": [("tab", "Karte")]}


def syntax(name):
    return {"syntax": name}


DRAFTS = [
    # What a model puts beside a translation.
    (additions.control_character, "de", "Open it", "Öffne\x07 es", {}),
    (additions.marker, "de", "Open the settings", "**Einstellungen öffnen**", {}),
    (additions.marker, "de", "Open the settings", "Einstellungen öffnen<|im_end|>", {}),
    (additions.marker, "de", "Open the settings", "Einstellungen öffnen<end_of_turn>", {}),
    (additions.marker, "de", "Open the settings", "# Einstellungen öffnen", {}),
    (additions.marker, "es", SHIPPED, "Tu pedido se enviará mañana por la mañana. /no_think", {}),
    (additions.marker, "es", SHIPPED, "[TRANSLATED]Tu pedido se enviará mañana por la mañana.", {}),
    (additions.marker, "ja", "Share this folder", '"このフォルダを共有"', {}),
    (additions.marker, "ru", "First line\nSecond line", "Первая строка\\nВторая строка", {}),
    (language.another_language, "ja", "Delete it from your library?", "从您的资料库中删除它？", {}),
    (None, "ja", "Advanced settings", "詳細設定", {}),
    (language.another_language, "ar", "Do you want to log out?", "آیا می‌خواهید خارج شوید؟", {}),
    (None, "de", "%[1]s was moved to %[2]s", "Nach %[2]s wurde %[1]s verschoben", {}),
    (variables.differ, "de", "%[1]s was moved to %[2]s", "Nach %[1]s wurde es verschoben", {}),
    (None, "de", "Open **all** settings", "**Alle** Einstellungen öffnen", {}),
    (additions.remark, "de", "Where is the file?", "Hier ist die Übersetzung: Wo ist die Datei?", {}),
    (additions.remark, "fi", "Where is the file?", "Tässä on käännös: Missä tiedosto on?", {}),
    (additions.remark, "ja", "Where is the file?", "翻訳は次のとおりです：ファイルはどこですか？", {}),
    (additions.remark, "es", SHIPPED, "Tu pedido se enviará mañana por la mañana. (Nota: o «despachará».)", {}),
    (additions.remark, "pl", "Close the window", "Zamknij okno\n\nTo forma nieformalna", {}),
    (additions.remark, "it", "Close the window.", "Certo! Chiudi la finestra.", {}),
    (None, "ru", "Bank transfer: {amount}", "Банковский перевод: {amount}", {}),
    (None, "ru", "Last updated {date}", "Последнее обновление: {date}", {}),
    (None, "ja", "The file could not be saved.", "申し訳ありませんが、ファイルを保存できませんでした。", {}),
    # Length.
    (length.empty, "de", "Open it", " - ", {}),
    (length.far_longer, "de", "Open", "Öffnen Sie bitte jetzt gleich alle Ihre Türen und Fenster im Haus", {}),
    (length.cut_short, "es", BACKUP, f"{BACKUP_ES} No desconectes el", {}),
    (length.cut_short, "ja", BACKUP, "バックアップは毎晩実行されます。古いコピーは一週間保存されます。", {}),
    (None, "es", BACKUP, f"{BACKUP_ES} No desconectes el disco mientras la luz esté encendida.", {}),
    (None, "de", "The file is gone. It may have been deleted.", "Die Datei ist weg und wurde vielleicht gelöscht.", {}),
    # Language.
    (language.echo, "de", "Open the door", "Open the door", {}),
    (None, "de", "Android version", "Android-Version", {}),
    (language.another_language, "sk", SHIPPED, "Vaše objednávka bude odeslána zítra ráno.", {}),
    (language.another_language, "uk", SHIPPED, "Ваш заказ будет отправлен завтра утром.", {}),
    (language.another_language, "de", SHIPPED, "Ваш заказ будет отправлен завтра утром.", {}),
    (None, "sk", SHIPPED, "Vaša objednávka bude odoslaná zajtra ráno.", {}),
    (language.other_script, "zh-TW", SHIPPED, "您的订单将于明天上午发货。", {}),
    (language.other_script, "zh-CN", SHIPPED, "您的訂單將於明天上午出貨。", {}),
    (None, "zh-TW", SHIPPED, "您的訂單將於明天上午在台北出貨。", {}),
    # Numbers and marks.
    (numbers.differ, "de", "Wait 24 hours", "Warte 48 Stunden", {}),
    (numbers.differ, "de", "Pay 5,000 euros", "Zahle 9.000 Euro", {}),
    (numbers.differ, "de", "Pay 5,000 euros", "Zahle 5 Euro", {}),
    (numbers.differ, "de", "Keep for 90 days", "Tage behalten", {}),
    (None, "fr", "Pay 5,000 euros", "Payez 5\u202f000 euros", {}),
    (None, "de", "Wait 15 days", "Warte fünfzehn Tage", {}),
    (None, "ru", "Older than 30 days", "Старше тридцати дней", {}),
    (None, "es", "Over 100,000 users", "Más de 100 mil usuarios", {}),
    (None, "ja", "Over 100,000 users", "10万人以上のユーザー", {}),
    (None, "de", "Open until 5:30 pm", "Geöffnet bis 17:30 Uhr", {}),
    (None, "de", "Due on 12/31/2026", "Fällig am 31.12.2026", {}),
    (None, "ar", "Page 12", "صفحة ١٢", {}),
    (numbers.range_without_dash, "de", "Years 2020-2022", "Jahre 2020 2022", {}),
    (None, "de", "Years 2020-2022", "Jahre 2020 bis 2022", {}),
    (marks.unpaired_bracket, "de", "Title (A → Z)", "Titel (A) → Z)", {}),
    (None, "zh", "Title (A to Z)", "标题（A 到 Z）", {}),
    (None, "de", "First open it", "1) Zuerst öffnen", {}),
    # Variables.
    (variables.does_not_parse, "de", DAYS, "{n, plural, one {# Tag} other {# Tage übrig}", syntax("icu")),
    (variables.differ, "de", "Hello {name}", "Hallo {Name}", {}),
    (variables.differ, "de", "%s has %d", "%d hat %s", syntax("c")),
    (None, "de", "%used% of %days% days", "Von %days% Tagen %used%", syntax("symfony")),
    (variables.torn, "es", "%(pages)s pages", "(pages)s %(pages)s páginas", {}),
    (variables.torn, "es", "Up to %(size)s MB", "Hasta (size)%(size)s MB", {}),
    (variables.stray_brace, "de", "Hello {name}", "Hallo {name}}", {}),
    (variables.bare_percent, "de", "%d percent done", "%d Prozent fertig, 100%", syntax("c")),
    (variables.quoted_by_apostrophe, "fr", "From {name} on {day}", "D'{name} le {day}", syntax("icu")),
    (None, "fr", "From {name} on {day}", "D''{name} le {day}", syntax("icu")),
    (variables.quoted_by_apostrophe, "fr", "Open the <b>app</b>", "Ouvrez l'<b>appli</b>", syntax("icu")),
    (None, "fr", "Open the <b>app</b>", "Ouvrez l''<b>appli</b>", syntax("icu")),
    (variables.unknown_type, "de", "Due {d, date, short}", "Fällig {d, datum, short}", syntax("icu")),
    (variables.does_not_parse, "de", DAYS, "{n, plural, one {# Tag} one {# Tag} other {# Tage}}", syntax("icu")),
    (variables.misread_sign, "es", "All users", "Todos l@s usuari@s", syntax("vue")),
    (None, "es", "All users", "Todos l{'@'}s usuari{'@'}s", syntax("vue")),
    (variables.misread_sign, "es", "Yes or no", "Sí | No", syntax("vue")),
    (variables.misread_sign, "de", DAYS.replace("#", "{n}"), "{n, plural, one {# Tag} other {# Tage}}", syntax("arb")),
    (None, "de", "{count} file | {count} files", "{n} Datei | {n} Dateien", syntax("vue")),
    (None, "ru", FLUENT, "{ $n ->\n [one] { $n } день\n [few] { $n } дня\n *[many] { $n } дней\n}", syntax("fluent")),
    (plurals.lack_a_form, "ru", FLUENT, "{ $n ->\n [one] { $n } день\n *[many] { $n } дней\n}", syntax("fluent")),
    (None, "ru", "It is ready", "{ -app.gender ->\n [masculine] Готов\n *[other] Готова\n}", syntax("fluent")),
    (plurals.leave_a_gap, "de", "{0} None|[1,*] :count days", "{0} Keine|[2,*] :count Tage", syntax("laravel")),
    (None, "de", "{0} None|]0,Inf[ %count% days", "{0} Keine|{1} Ein Tag|[2,Inf[ %count% Tage", syntax("symfony")),
    (numbers.differ, "fr", "It costs 1.5 euros", "Cela coûte 15 euros", {}),
    (None, "fr", "It costs 1.5 euros", "Cela coûte 1,5 euro", {}),
    (additions.remark, "fr", "Open", '"Open" se traduit par "Ouvrir"', {}),
    (additions.remark, "fr", "The file was saved.", "Le fichier a été enregistré. Hope this helps!", {}),
    (additions.remark, "es", SHIPPED, "Traducción: Tu pedido se enviará mañana por la mañana.", {}),
    (tags.not_to_the_letter, "es", "Hello, {name}!", "Hola, <name>{name}!", {}),
    (None, "ar", "%d files", "ملف واحد", {"stand_ins": [(0, "1")]}),
    (variables.differ, "ru", "%d files", "один файл", {"stand_ins": [(0, "21")]}),
    # Tags, links and other things that are copied.
    (tags.unpaired, "de", 'Read the <a href="/r">rules</a>', 'Lies die <a href="/r">Regeln<a>', {}),
    (tags.unpaired, "de", "Read <b>this</b>", "Lies </b>das<b>", {"markup": "html"}),
    (tags.differ, "de", "Read <b>this</b>", "Lies das", {}),
    (tags.not_to_the_letter, "de", '<a href="/a">Read</a>', '<a href="/b">Lesen</a>', {}),
    (tags.nest_otherwise, "de", "<b>Read <i>this</i></b>", "<b>Lies</b> <i>das</i>", {}),
    (tags.bare_sign, "de", "Salt and pepper", "Salz & Pfeffer", {"markup": "xml"}),
    (tags.broken_link, "de", "The [rules](https://a.example)", "Die [Regeln] (https://a.example)", syntax("markdown")),
    (None, "de", "<no name>", "<kein Name>", {}),
    (copied.lost_literal, "de", "Edit /etc/hosts now", "Bearbeite jetzt /etc/Hosts", {}),
    (copied.lost_link, "de", "See https://a.example/x", "Siehe https://b.example/x", {}),
    # Plurals.
    (None, "ru", DAYS, DAYS_RU, syntax("icu")),
    (plurals.lack_a_form, "ru", DAYS, DAYS_RU.replace("one", "=1"), syntax("icu")),
    (None, "ru", DAYS, DAYS_RU.replace("one", "=1").replace("#", "{n}"), syntax("flutter")),
    (None, "fr", DAYS, "{n, plural, one {Il reste # jour} other {Il reste # jours}}", syntax("icu")),
    (None, "de", DAYS, "{n, plural, =1 {Noch ein Tag} other {Noch # Tage}}", syntax("icu")),
    (None, "de", DAYS, "Noch {n} {n, plural, one {Tag} other {Tage}}", syntax("icu")),
    (plurals.lack_a_form, "pl", FLUENT, FLUENT.replace("days", "dni").replace("day", "dzień"), syntax("fluent")),
    (plurals.lack_a_form, "pl", ANGULAR, ANGULAR.replace("days", "dni").replace("day", "dzień"), syntax("angular")),
    (plurals.lack_a_form, "pl", ":count day|:count days", ":count dzień|:count dni", syntax("laravel")),
    (plurals.lack_a_form, "de", "no day | a day | {n} days", "ein Tag | {n} Tage", syntax("vue")),
    (plurals.have_one_form, "de", DAYS, "{n, plural, other {Noch # Tage}}", syntax("icu")),
    (None, "ja", DAYS, "{n, plural, other {残り#日です}}", syntax("icu")),
    (plurals.lack_their_count, "ru", DAYS, DAYS_RU.replace("# день", "один день"), syntax("icu")),
    (plurals.lack_their_count, "de", DAYS, "{n, plural, one {Noch # Tag} other {Noch Tage}}", syntax("flutter")),
    (
        plurals.lack_their_count,
        "de",
        FLUENT,
        FLUENT.replace("{ $n } days", "Tage").replace("day", "Tag"),
        syntax("fluent"),
    ),
    (plurals.lack_their_count, "de", ANGULAR, ANGULAR.replace("{INTERPOLATION} days", "Tage"), syntax("angular")),
    (plurals.lack_their_count, "de", "{n} day | {n} days", "{n} Tag | Tage", syntax("vue")),
    (plurals.lack_their_count, "ru", ":count day|:count days", "один день|:count дня|:count дней", syntax("laravel")),
    (None, "de", ":count day|:count days", "ein Tag|:count Tage", syntax("laravel")),
    # Terms.
    (terms.lacking, "de", "Open the tab.", "Öffne die Kartoffel.", TAB),
    (terms.lacking, "de", "Open the tab.", "Öffne das Kartell.", TAB),
    (None, "de", "Open the tabs.", "Öffne die Registerkarten.", TAB),
    (None, "de", "Open the tab view.", "Öffne die Kartenansicht.", TAB),
    (None, "ru", "Open the folder", "Откройте папку", {"terms": [("folder", "папка")]}),
    (None, "ar", "Open the file", "افتح الملف", {"terms": [("file", "ملف")]}),
    (None, "ko", "Open the file", "파일을 여세요", {"terms": [("file", "파일")]}),
    (terms.lacking, "de", "Open the tabs", "Öffne die Karten", {"terms": [("tabs", "Karte", "exact")]}),
    (terms.forbidden, "de", "Open the tab", "Öffne den Reiter", {"terms": [("tab", "Reiter", "forbidden")]}),
]
OTHERS = [
    (length.over_its_limit, Profile.CHECK, "de", "Open", "Aufmachen", {"max_length": 5}),
    (marks.other_final_mark, Profile.CHECK, "de", "Delete it?", "Löschen.", {}),
    (None, Profile.CHECK, "hy", "Delete the file?", "Ջնջե՞լ ֆայլը։", {}),
    (negation.differs, Profile.OWN, "de", "Never save", "Speichern", {}),
    (
        words.omitted,
        Profile.OWN,
        "de",
        "Delete hidden file",
        "Datei löschen",
        {"alignment": [Link((7, 13), None, "omission")]},
    ),
    (
        words.untranslated,
        Profile.OWN,
        "de",
        "the cupboard",
        "der cupboard",
        {"alignment": [Link((4, 12), (4, 12), "phrase")]},
    ),
    (
        words.unknown,
        Profile.OWN,
        "de",
        "drawer",
        "Schnublade",
        {"alignment": [Link((0, 6), (0, 10), "phrase")], "checks_words": True},
    ),
    (changes.in_variables, Profile.CHANGED_SOURCE, "de", "Hi {name}", "Hallo {user}", {"earlier": "Hi {user}"}),
    (
        changes.in_links,
        Profile.CHANGED_SOURCE,
        "de",
        "https://b.example",
        "https://a.example",
        {"earlier": "https://a.example"},
    ),
    (changes.in_numbers, Profile.CHANGED_SOURCE, "de", "In 7 days", "In fünf Tagen", {"earlier": "In 5 days"}),
    (None, Profile.CHANGED_SOURCE, "de", "In 7 days", "In sieben Tagen", {"earlier": "In 5 days", "is_edited": True}),
    (changes.in_negation, Profile.CHANGED_SOURCE, "de", "It is not here", "Es ist da", {"earlier": "It is here"}),
    (
        changes.in_negation_unread,
        Profile.CHANGED_SOURCE,
        "sw",
        "It is not here",
        "Ipo",
        {"earlier": "It is here", "is_edited": True},
    ),
]


def original(to, segment):
    return Original(segment, syntax_named(segment.syntax), ("en", to), [Glossary(segment.terms)], any_text_lexer())


def assert_first(findings, expected, text):
    found = next(iter(findings), None)
    assert (found and found.kind) is expected, found and message_of(found)
    if found:
        start, end = found.evidence.target or (0, 0)
        assert 0 <= start <= end <= len(text) and "{lost}" not in message_of(found)


@pytest.mark.parametrize(("expected", "to", "source", "text", "fields"), DRAFTS, ids=[row[3] for row in DRAFTS])
def test_a_draft(expected, to, source, text, fields):
    assert_first(original(to, Segment(source, **fields)).refusals(text), expected, text)


@pytest.mark.parametrize(("expected", "profile", "to", "source", "text", "facts"), OTHERS)
def test_what_only_other_profiles_look_for(expected, profile, to, source, text, facts):
    read = original(to, Segment(source))
    facts = {"earlier_source" if name == "earlier" else name: value for name, value in facts.items()}
    if "earlier_source" in facts:
        facts["earlier_source"] = read.analysed(facts["earlier_source"])
    checked = profile, read.source, read.analysed(text), replace(read.context, **facts)
    assert_first([*refusals(*checked), *warnings(*checked)], expected, text)


def test_the_corpus_has_every_kind():
    assert {row[0] for row in (*DRAFTS, *OTHERS)} == {None, *TABLE}


@pytest.mark.parametrize("name", SYNTAXES)
def test_no_text_makes_a_check_fail(name, request):
    sampler = random.Random(name)
    pieces = [
        *"{}[]<>()|'*_`&#$%@: \n.",
        "word ",
        "12",
        "٣",
        "²",
        "<b>",
        "</b>",
        "&amp;",
        "{n}",
        "%s",
        "](a)",
        "日本",
        DAYS,
    ]
    for _ in range(request.config.getoption("--fuzz")):
        source, text = ("".join(sampler.choices(pieces, k=sampler.randint(0, 7))) for _ in range(2))
        try:
            read = original(
                sampler.choice(["de", "ru", "ja", "tlh"]),
                Segment(source, sampler.choice(["text", "html", "xml"]), syntax=name),
            )
        except InputError:
            continue
        for profile in Profile:
            checked = (
                profile,
                read.source,
                read.analysed(text),
                replace(read.context, earlier_source=read.analysed(text)),
            )
            assert all(map(message_of, [*refusals(*checked), *warnings(*checked)]))
