import re
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

import baserate
from baserate.analysis.readers.tables.cells import workbook

HEADER = ["participant", "prior", "hit_rate", "false_alarm_rate", "answer"]


@pytest.fixture
def book():
    book = Workbook()
    book.active.title = "Data"
    book.active.append(HEADER)
    return book


@pytest.fixture
def analyze(book, tmp_path):
    def analyze(**mapping):
        book.save(tmp_path / "a.xlsx")
        return baserate.analyze(tmp_path / "a.xlsx", unit="percent", mapping=mapping)

    return analyze


def rewrite(path, member, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("value", "style", "text", "estimate"),
    [
        (5, "General", "5", 0.05),
        (0.07, "0%", "7%", 0.07),
        (0.0196, "0%", "1.96%", 0.0196),
        (5, '0"%"', "5%", 0.05),
        (5, "0_%", "5", 0.05),
        (0.1 + 0.2, "General", "0.3", 0.003),
        (date(2025, 1, 10), "d-mmm", "2025-01-10", None),
        ("#DIV/0!", "General", "#DIV/0!", None),
        ("=B2*100", "General", "=B2*100", None),
        (True, "General", "TRUE", None),
    ],
)
def test_a_cell_is_read_as_it_shows(book, analyze, value, style, text, estimate):
    book.active.append([7, 0.001, 1, 0.05, value])
    book.active.append(["other", 0.001, 1, 0.05, 2])
    book.active["A2"].number_format = "000"
    book.active["E2"].number_format = style
    row = analyze().answers.iloc[0]
    assert (row.participant, row.answer) == ("007", text)
    assert row.estimate == pytest.approx(estimate) if estimate else row.unreadable


def test_a_formula_counts_once_it_has_been_calculated(book, tmp_path):
    book.active.append(["=1+1"])
    book.save(path := tmp_path / "a.xlsx")
    stored = b"<v>2</v>"
    rewrite(path, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb"<v ?/>|<v></v>", stored, xml))
    grid = workbook.sheet_grids(path)["Data"]
    assert (grid.cells[1, 0], "never calculated" in grid.warnings[0]) == ("=1+1", True)
    rewrite(path, "xl/workbook.xml", lambda xml: xml.replace(b'fullCalcOnLoad="1"', b""))
    grid = workbook.sheet_grids(path)["Data"]
    assert (grid.cells[1, 0], grid.warnings) == ("2", ())


def test_merged_hidden_and_empty_rows(book, analyze):
    for row in (["p", 0.1, 1, 0.05, 2], [None, 0.2, 1, 0.05, 2], [], ["q", 0.1, 1, 0.05, 2]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.row_dimensions[5].hidden = True
    results = analyze()
    assert list(results.answers.participant) == ["p", "p", "q"]
    assert results.rows.set_index("reason").n.to_dict() == {"": 3, "empty": 1, "header": 1}
    assert "hidden or filtered out were read too: 1" in str(results)


def test_sheets_are_never_chosen_silently(book, analyze):
    book.active.append(["p", 0.1, 1, 0.05, 2])
    book.create_sheet("Notes", 0).append(["Typed up in May"])
    assert "only 'Data' was read, and not: Notes" in str(analyze())
    second = book.create_sheet("Wave 2")
    second.append(HEADER)
    second.append(["q", 0.1, 1, 0.05, 2])
    with pytest.raises(baserate.BaserateError, match=r"more than one.*--sheet"):
        analyze()
    assert list(analyze(sheet="wave 2").answers.participant) == ["q"]
    assert list(analyze(sheet=["Data", "Wave 2"], ids="file").answers.participant) == [
        "Data",
        "Wave 2",
    ]
    with pytest.raises(baserate.BaserateError, match="no visible sheet 'Wave 3'"):
        analyze(sheet="Wave 3")


def test_a_fault_names_the_sheet_and_the_row(book, analyze):
    book.active.append([])
    book.active.append(["p", date(2025, 1, 10), 1, 0.05, 2])
    with pytest.raises(baserate.BaserateError, match="sheet 'Data', row 3, column 'prior'"):
        analyze()


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_UNPACKED_BYTES", "MAX_CELLS", "MAX_ROWS"])
def test_size_limits(book, analyze, monkeypatch, limit):
    book.active["A9"] = "p"
    monkeypatch.setattr(workbook, limit, 4)
    with pytest.raises(baserate.BaserateError, match="limit of 4"):
        analyze()


@pytest.mark.parametrize(("name", "cause"), [("a.xlsx", "damaged"), ("a.xls", "Save it as CSV")])
def test_what_is_no_workbook(tmp_path, name, cause):
    (tmp_path / name).write_text("participant,answer")
    with pytest.raises(baserate.BaserateError, match=cause):
        baserate.analyze(tmp_path / name)
