import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.formats.build import COLUMNS, ROWS, SCENE_C, lines, xlsx
from thermovolt import ReadError, read, read_frames
from thermovolt.records.errors import NotAThermogramError

FAHRENHEIT = SCENE_C * 1.8 + 32


def with_comma(value):
    return f"{value:.3f}".replace(".", ",")


def numbered(rows, delimiter, start=1, corner=""):
    header = delimiter.join([corner, *map(str, range(start, start + COLUMNS))])
    return [header, *(f"{index}{delimiter}{row}" for index, row in enumerate(rows, start))]


def saved(rows, encoding="utf-8", newline="\n"):
    return newline.join([*rows, ""]).encode(encoding)


TABLES = {
    "byte-order mark": saved(lines(), "utf-8-sig", "\r\n"),
    "old Mac line ends": saved(lines(), newline="\r"),
    "semicolons": saved(lines(delimiter=";")),
    "decimal commas": saved(lines(delimiter=";", cell=with_comma)),
    "spaces": saved(lines(delimiter=" ", cell="{:8.2f}".format)),
    "spaces and decimal commas": saved(lines(delimiter=" ", cell=with_comma)),
    "exponents": saved(lines(cell="{:.8e}".format)),
    "empty rows": saved(["", *lines()[:5], "", ",,,", *lines()[5:], ""]),
    "trailing separators": saved(line + "," for line in lines()),
    "size line": saved([f"{COLUMNS},{ROWS}", *lines()]),
    "padded size line": saved([f"{COLUMNS},{ROWS}" + "," * (COLUMNS - 2), *lines()]),
    "frame label": saved(
        ["File:,C:\\Kelvin\\in F.jpg", "", "Frame 1," + lines()[0], *("," + row for row in lines()[1:])]
    ),
    "statistics": saved(["Operator: Kelvin", "Max,71.25,7,4", *lines(), "Min,20,0,0"]),
    "totals": saved([*numbered(lines(), ","), "Total," + lines()[0], "Average," + lines()[1]]),
    "exponents in the column numbers": saved([",".join(f"{at:.2E}" for at in range(COLUMNS)), *lines()]),
    "column numbers only": saved([",".join(map(str, range(COLUMNS))), *lines()]),
    "row numbers only": saved(numbered(lines(), ",")[1:]),
    "numbered from a crop": saved(numbered(lines(), ",", start=40, corner="Y/X")),
    "unit in each cell": saved(lines(FAHRENHEIT, ";", "{:.3f} °F".format)),
    "SmartView": saved(
        ["Tutte le temperature in °F.", "", "E:\\a.is2", "", *numbered(lines(FAHRENHEIT, "\t", with_comma), "\t")],
        "utf-16",
        "\r\n",
    ),
    "Hikmicro": saved(
        ["发射率,0.95", "单位,℃", *numbered(lines(cell=lambda value: f'"{with_comma(value)}"'), ",", 0, "坐标 X/Y")],
        "gbk",
    ),
    "Windows code page": saved(["Température (°F)", *lines(FAHRENHEIT, ";", with_comma)], "cp1252"),
    "kelvin": saved(["Reflected: 20 °C", "Unit: K", *lines(SCENE_C + 273.15)]),
    "workbook": xlsx(
        [["Notes"]],
        [
            ["Bay 3 in °F"],
            [],
            [None, None, *range(COLUMNS)],
            *([None, at, *row] for at, row in enumerate(FAHRENHEIT.tolist())),
        ],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_programs_save_them(name):
    thermogram = read(TABLES[name])
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.001)
    assert thermogram.source == "table"


def test_missing_and_bounded_cells():
    rows = [row.split(",") for row in lines()]
    rows[3][:3], rows[6][-1] = ["", "NaN", "−5.5"], ">150"
    celsius = read(saved(map(",".join, rows))).celsius
    assert_allclose([*celsius[3, :3], celsius[6, -1]], [np.nan, np.nan, -5.5, 150])


def test_counts_are_not_temperatures():
    thermogram = read(saved(lines(SCENE_C * 100 + 17000, cell="{:.0f}".format)))
    assert (thermogram.source, thermogram.celsius) == ("relative", None)


def test_the_files_unit_outranks_the_users_and_says_so():
    thermogram = read(TABLES["SmartView"], unit="C")
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.001)
    assert "the file states F" in thermogram.capture.notes[0]


def labelled(rows, frame):
    return [f"Frame {frame},{rows[0]}", *("," + row for row in rows[1:])]


@pytest.mark.parametrize(
    "block",
    [
        lambda rows, frame: [f"Frame {frame}", *rows],
        lambda rows, frame: [*labelled(rows, frame), ""],
        labelled,
        lambda rows, frame: [*rows, ""],
        lambda rows, frame: numbered(rows, ","),
        lambda rows, frame: [*numbered(rows, ",", 0, "X/Y"), "Max,71.25,7,4"],
    ],
    ids=["titles", "labels and empty lines", "labels", "empty lines", "column numbers", "statistics"],
)
@pytest.mark.parametrize("count", [2, 3])
def test_each_table_of_a_file_is_a_frame(block, count):
    blocks = (block(lines(FAHRENHEIT + 9 * frame), frame + 1) for frame in range(count))
    frames = list(read_frames(saved(["Unit: °F", *(line for rows in blocks for line in rows)])))
    assert [frame.frame for frame in frames] == list(range(count))
    for frame in frames:
        assert_allclose(frame.celsius, SCENE_C + 5 * frame.frame, atol=0.01)


def test_an_empty_line_in_the_middle_makes_no_frames():
    (frame,) = read_frames(saved([*lines()[:9], "", *lines()[9:]]))
    assert_allclose(frame.celsius, SCENE_C, atol=0.001)


def test_each_sheet_of_a_workbook_is_a_frame():
    frames = read_frames(xlsx(SCENE_C.tolist(), [["Notes"]], (SCENE_C + 5).tolist()))
    assert [frame.celsius[0, 0] for frame in frames] == [20, 25]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*lines()[:-1], lines()[-1][:40]], "line 18 has 7 values"),
        ([*lines()[:-1], "34."], "cut off in line 18"),
        ([f"{COLUMNS},{ROWS}", *lines()[:10]], "10 of its 18 rows"),
        (lines(np.tile(SCENE_C, 9)), "216 columns and only 18 rows"),
        ([*lines()[:5], "page 2", *lines()[5:]], "line 6 interrupts"),
        ([*lines()[:5], lines()[5][:-5] + "hot", *lines()[6:]], "line 6 holds 'hot'"),
        ([lines()[0].replace("20.37", "about 20"), *lines()[1:]], "line 1 holds 'about 20'"),
        ([*labelled(lines(), 1), *labelled(lines(), 2)[:12]], "18 rows before it and 12 after"),
        (lines(cell=lambda value: f"{value:.1f}".replace(".", ",")), "both cells and decimals"),
        (["Ambient in °C", "Maximum in °F", *lines()], "C and F.*--input-unit"),
    ],
    ids=[
        "short row",
        "stub",
        "missing rows",
        "few rows",
        "interrupted",
        "word",
        "word in the first row",
        "short frame",
        "commas twice",
        "two units",
    ],
)
def test_doubtful_tables_name_the_cause(rows, cause):
    with pytest.raises(ReadError, match=cause) as caught:
        read(saved(rows))
    assert not isinstance(caught.value, NotAThermogramError)


@pytest.mark.parametrize(
    "data",
    [
        b"Survey of bay 3.\nShot between 22:00 and 01:30, at 12, 14 and 15 m.\n",
        b"file,load_a,ambient_c\nIR_1.jpg,400,12\nIR_2.jpg,380,12\nIR_3.jpg,395,11\n",
        saved([",".join(f"Feeder {name}" for name in range(COLUMNS)), *lines()]),
        saved(f"2024-05-06 {hour}:00,{row}" for hour, row in enumerate(lines())),
        saved(["1.5,2.5,3.5"] * 200),
        saved(["0 0.1 0.2 0.3 0.4 0.5 0.6", "1 0.1 0.2 0.3 0.4"]),
        saved(f"{row % 3} 0.51 0.4{row} 0.1 0.25" for row in range(12)),
        saved(f"{row % 3} " + " ".join(["0.51 0.25"] * (5 + row % 4)) for row in range(12)),
        saved(
            ",".join(f"{level + row / 7:.1f}" for level in (400, 12, 230, 50, 3, 75, 990, 20, 61)) for row in range(30)
        ),
        xlsx([["Bay", "Load", "Rated", "Wind"], *([bay, 400, 800, 2] for bay in range(9))]),
    ],
    ids=[
        "read-me",
        "load list",
        "named columns",
        "log",
        "long list",
        "labels",
        "boxes",
        "outlines",
        "bare log",
        "workbook",
    ],
)
def test_other_tables_are_not_thermograms(data):
    with pytest.raises(NotAThermogramError):
        read(data)
