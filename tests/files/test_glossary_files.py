import openpyxl
import pytest

from phrasewright import Glossary, InputError, read_glossary

CLEAN = Glossary([("computer", "Rechner"), ("save, then exit", "Änderung; Ende")])


def read(tmp_path, content):
    path = tmp_path / "terms.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_glossary(path, to="de")


@pytest.mark.parametrize(
    "content",
    [
        'computer,Rechner\n"save, then exit",Änderung; Ende\n',
        'computer;Rechner\r\nsave, then exit;"Änderung; Ende"',
        "computer\tRechner\rsave, then exit\tÄnderung; Ende\r",
        '\ufeffSource,Target\n\n computer , Rechner ,,\n,\n"save, then exit" , "Änderung; Ende"\n',
        "Our terms\t\n\nEN\tde-DE\ncomputer\tRechner\n# a note\nsave, then exit\tÄnderung; Ende\n",
        "German\tEnglish\nRechner\tcomputer\nÄnderung; Ende\tsave, then exit\n",
        ',note,target,source\n,a noun,Rechner,computer\n,,Änderung; Ende,"save, then exit"\n',
        "computer\tRechner\nsave, then exit\tÄnderung; Ende".encode("utf-16"),
        'sep=;\ncomputer;Rechner\nsave, then exit;"Änderung; Ende"\n',
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert vars(read(tmp_path, content)) == vars(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n\nlonely\n", "line 3: the term 'lonely' has no target"),
        ("a,b\n,Ziel\n", "line 2: the term 'Ziel' has no source"),
        ("a,b\nc,d,e\n", "line 2: expected 2 columns, found 3"),
        ('a,b\n"c,d\ne,f\n', "line 2: a quotation mark is out of place"),
        ("a,b\nc,Größe\n".encode("latin-1"), "line 2: not UTF-8"),
        ("a,b\n".encode("utf-16-le"), "line 1: not UTF-8"),
        ("en,fr\na,b\n", "line 1: the header names en and fr, but the target language is de"),
        ("Our terms\na,b\n", "line 1: 'Our terms' has no target; if it is a title"),
        ("a,b\nboard,#N/A\n", "line 2: #N/A is a spreadsheet's error"),
        ("a,b\nboard,#BEZUG!\n", "line 2: #BEZUG! is a spreadsheet's error"),
        ("a,b;c\n", "both semicolons and commas"),
    ],
)
def test_bad_files_name_cause_and_line(tmp_path, content, message):
    with pytest.raises(InputError, match=f"terms.csv: {message}"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "rows",
    [
        [["computer", "Rechner"], [], ["save, then exit", "Änderung; Ende"]],
        [[], [None, "computer", "Rechner"], [None, "save, then exit", "Änderung; Ende"]],
        [
            ["Our terms"],
            ["ID", "French", "German (Austria)", "Target (de-DE)", "English", "Note"],
            [1, "ordinateur", "Kiste", "Rechner", "computer", "a noun"],
            [2, "souris", None, None, "mouse"],
            [3, None, None, "Änderung; Ende", "save, then exit"],
        ],
    ],
)
def test_workbooks(tmp_path, rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.create_sheet("Empty")
    workbook.save(tmp_path / "terms.xlsx")
    assert vars(read_glossary(tmp_path / "terms.xlsx", to="de")) == vars(CLEAN)


@pytest.mark.parametrize(
    ("entry", "section", "group"), [("termEntry", "langSet", "tig"), ("conceptEntry", "langSec", "termSec")]
)
def test_tbx(tmp_path, entry, section, group):
    def concept(**languages):
        sections = (
            f'<{section} xml:lang="{language}">{"".join(f"<{group}>{term}</{group}>" for term in terms)}</{section}>'
            for language, terms in languages.items()
        )
        return f"<{entry}>{''.join(sections)}</{entry}>"

    deprecated = '<term>Kiste</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>'
    body = concept(
        en=["<term>computer</term>"], fr=["<term>ordinateur</term>"], de=[deprecated, "<term>Rechner</term>"]
    )
    body += concept(en=["<term>mouse</term>"]) + concept(
        de=["<term>Änderung; Ende</term>"], en=["<term>save, then exit</term>"]
    )
    path = tmp_path / "terms.tbx"
    path.write_text(f'<!DOCTYPE martif SYSTEM "TBX.dtd"><martif><body>{body}</body></martif>', encoding="utf-8")
    glossary = read_glossary(path, to="de-DE")
    assert vars(glossary) == vars(CLEAN) | {"_forbidden": {("computer",): {"Kiste": None}}}
    with pytest.raises(InputError, match="the languages in it are: de, en, fr"):
        read_glossary(path, to="ro")
