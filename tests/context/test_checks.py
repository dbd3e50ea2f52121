"""Rows that cannot be used as they were meant are named."""

import re
import zipfile
from datetime import datetime

import pytest
from openpyxl import Workbook

from thermovolt.context.checks import Shot, check_against
from thermovolt.context.reader import read_context_sheet
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError

TAKEN = datetime(2024, 5, 31, 23, 40)


@pytest.fixture
def sheet(tmp_path):
    def read(text):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return read_context_sheet(tmp_path / "sheet.csv")

    return read


def problems(book, *names):
    return check_against(book, [Shot(name, f"/{name}", TAKEN, book.context_for(f"/{name}", TAKEN)) for name in names])


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Time,Load\n2024-05-31 23:30,5\n2023-05-31 23:30,6\n", "row 3, 2023-05-31 23:30:00, fits no image"),
        ("File,Time,Bay,Load\nIR_1,,N,\n,23:30,N,5\n,23:30,S,6\n", "row 4, S at 23:30:00, fits no image"),
        ("File,Load\nIR_1,5\nIR_9,6\n", "row 3, IR_9, fits no image"),
        ("File,Load\nIR_1,5\nIR_1.jpg,6\n", "load of a/IR_1.jpg is 5 A in row 2 but 6 A in row 3; the lowest is used"),
        ("File,Wind\nIR*,1\n*_1,2\n", "wind of a/IR_1.jpg is 1 m/s in row 2 but 2 m/s in row 3; none is used"),
        ("File,Asset,Bay\nIR_1,CT 2,\n,CT 2,N\n,CT 2,S\n", "a/IR_1.jpg shows CT 2, which several bays have"),
    ],
)
def test_a_row_that_does_not_fit_is_named(sheet, text, named):
    (problem,) = problems(sheet(text), "a/IR_1.jpg")
    assert named in problem


def test_disputed_values_are_never_settled_by_their_order(sheet):
    book = sheet("File,Phase,Load,Wind\nIR_1,A,410,1\nIR_1,B,395,2\nIR_1,C,400,\n")
    assert book.context_for("/IR_1.jpg", None) == Context(load_a=395)


def test_an_asset_in_two_bays_takes_neither_rating_until_its_bay_is_known(sheet):
    book = sheet("File,Asset,Bay,Rating\nIR_1,CT 2,,\n,CT 2,North,600\n,CT 2,South,800\n")
    assert book.context_for("/IR_1.jpg", None) == Context(asset="CT 2")
    assert book.context_for("/IR_1.jpg", None, Context(bay="north")).rating_a == 600


def test_a_name_in_two_folders_is_named_unless_its_folder_is_given(sheet):
    names = ("a/IR_0001.jpg", "b/IR_0001.jpg")
    (problem,) = problems(sheet("File,Asset\nIR_0001,CT 1\n"), *names)
    assert problem.startswith("row 2, IR_0001, fits several files: a/IR_0001.jpg, b/IR_0001.jpg")
    assert problems(sheet("File,Asset\na/IR_0001,CT 1\nb/IR_0001,CT 2\n"), *names) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("File,Load\nIR_1,400\nir_1,400\nIR_1,90\n", "load of IR_1 is 400 A in row 2 but 90 A in row 4"),
        ("Time,Bay,Load\n23:00,N,1\n23:00,n,2\n", "load of N at 23:00:00 is 1 A in row 2 but 2 A in row 3"),
        ("File,Ambient\nIR_1,68\n", "row 2, column 'Ambient': '68' cannot be: an ambient of 68 °C is impossible"),
    ],
)
def test_a_contradiction_stops_the_run(sheet, text, message):
    with pytest.raises(InputError, match=message):
        sheet(text)


def test_two_sheets_that_disagree_are_both_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=[["File", "Load"], ["IR_1", 400]], June=[["File", "Load"], ["IR_1", 90]])
    with pytest.raises(InputError, match="400 A in row 2 of 'May' but 90 A in row 2 of 'June'"):
        read_context_sheet(path)


@pytest.mark.parametrize(
    ("stored", "load_a"), [(b"><f>2*200</f><v>400</v>", 400), (b' t="str"><f>""</f><v></v>', None)]
)
def test_a_formula_needs_its_stored_result(tmp_path, stored, load_a):
    path = workbook(tmp_path / "a.xlsx", May=[["File", "Load", "Colour"], ["IR_1", "=2*200", "=1"]])
    with pytest.raises(InputError, match=r"row 2, column 'Load': '=2\*200' is a formula with no stored result"):
        read_context_sheet(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'(<c r="B2").*?(</c>)', rb"\1" + stored + rb"\2", old.read(name)))
    assert read_context_sheet(tmp_path / "saved.xlsx").context_for("/IR_1.jpg", None).load_a == load_a
