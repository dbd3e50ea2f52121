from datetime import datetime

import pytest
from openpyxl import Workbook

from tests.command import run_command
from thermovolt.context.reader import read_context_sheet
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError

PATH = "/media/card/Bay 3/IR_0042.jpg"
TAKEN = datetime(2024, 5, 31, 23, 40)
WANTED = Context(asset="CT 1", load_a=1200, ambient_c=12.5)


@pytest.fixture
def sheet(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return read_context_sheet(tmp_path / "sheet.csv")

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("file,asset,load_a,ambient_c\nIR_0042.jpg,CT 1,1200,12.5\n", "utf-8"),
        (
            "Survey of May;;;\r\n\r\nFILE NAME;Asset;Load (A);Ambient (°C)\r\nir_0042.JPG;CT 1;1.200;12,5\r\n;;;\r\n",
            "cp1252",
        ),
        ("Image\tTag\tLoad [kA]\tAir temp °F\nIR_0042\t CT 1 \t1.2\t54.5\n", "utf-16"),
        ('sep=,\nFile,Asset,Load,Ambient\nBay 3\\IR_0042.jpg,CT 1,"1,200 A",12.5 °C\nTotal,,1200,999\n', "utf-8-sig"),
        ("文件名,设备名称,负荷电流(A),环境温度(℃),风速\nIR_00*,CT 1,1200,12.5,n/a\n", "utf-8"),
        ("Carpeta;Equipo;Corriente;Temperatura ambiente (ºC)\nbay 3;CT 1;1 200;12,5\n", "utf-8"),
    ],
)
def test_sheets_as_people_save_them(sheet, text, encoding):
    book = sheet(text, encoding)
    assert book.context_for(PATH, None) == WANTED
    assert book.context_for("/media/card/Bay 4/DC_0042.jpg", None) == Context()


def test_the_kind_column_takes_usual_names_and_refuses_others(sheet):
    for typed in ("CT", "current  Transformer", "current_transformer"):
        assert sheet(f"File,Kind\nIR_0042.jpg,{typed}\n").context_for(PATH, None).kind == "current_transformer"
    with pytest.raises(InputError, match="'widget' cannot be: the kinds are arrester, current transformer"):
        sheet("File,Kind\nIR_0042.jpg,widget\n")
    with pytest.raises(InputError, match=r"arrester in .* but bushing in"):
        sheet("File,Kind\nIR_0042.jpg,arrester\nIR_0042.jpg,bushing\n")


def test_a_workbook_with_merged_cells_percentages_and_two_sheets(tmp_path):
    workbook = Workbook()
    assets = workbook.active
    for row in (["North yard"], ["Bay", "Asset", "File"], [3, "CT 0", "IR_0041"], [None, "CT 1", "IR_0042"]):
        assets.append(row)
    assets.merge_cells("A3:A4")
    loads = workbook.create_sheet()
    for row in (["Time", "Bay", "Load"], [datetime(2024, 5, 31, 23, 30), 3, 0.45]):
        loads.append(row)
    loads["C2"].number_format = "0%"
    workbook.save(tmp_path / "sheet.xlsx")
    book = read_context_sheet(tmp_path / "sheet.xlsx")
    assert book.context_for(PATH, TAKEN) == Context(asset="CT 1", bay="3", load_pct=45)


@pytest.mark.parametrize(
    ("times", "applies"),
    [
        (",2024-05-31 23:00,2024-06-01 01:00", True),
        (",2024-05-31 22:00,2024-05-31 23:39", False),
        ("31/05/2024,23:00,01:00", True),
        ("5/31/24,11:00 PM,11:59 PM", True),
        ("31.05.2024,,", True),
        ("2024年5月31日,,", True),
        ("30 May 2024,,", False),
        (",2024-05-30,2024-05-31", True),
        (",23:00,01:00", True),
        (",00:15,", True),
        (",22:30,", False),
        (",45443.98,", True),
    ],
)
def test_rows_by_time(sheet, times, applies):
    book = sheet(f"Date,From,To,Wind (km/h)\n{times},18\n")
    assert book.context_for(PATH, TAKEN).wind_m_s == (5 if applies else None)
    assert book.context_for(PATH, None).wind_m_s is None


def test_a_load_log_is_joined_by_bay_and_nearest_time(sheet):
    book = sheet("Time,Bay,Load\n23:00,A,100\n23:00,B,200\n23:30,A,110\n23:30,B,210\n00:00,B,220\n00:00,A,120\n")
    assert book.context_for(PATH, TAKEN, Context(bay="b")).load_a == 210
    assert book.context_for(PATH, TAKEN) == Context()


def test_the_closer_row_wins_and_an_assets_row_follows_its_name(sheet):
    book = sheet(
        "File,Folder,Asset,Bay,Rating,Wind\nIR_0042.jpg,,CT 1,,,1\nIR_*,,,,,2\n,Bay 3,,,,3\n,card,,,,4\n,,,,,5\n"
        ",,ct 1,North,600,\n,,CT 2,South,800,\n"
    )
    paths = (PATH, "/card/Bay 3/IR_7.jpg", "/card/Bay 3/x.jpg", "/card/x.jpg", "/x.jpg")
    assert [book.context_for(path, None).wind_m_s for path in paths] == [1, 2, 3, 4, 5]
    assert book.context_for(PATH, None) == Context(asset="CT 1", bay="North", rating_a=600, wind_m_s=1)
    assert book.context_for(PATH, None, Context(asset="CT 2")).rating_a == 800


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Load\n01/02/2024,5\n", "row 2, column 'Date': '01/02/2024' could be day/month"),
        ("File;Load\na;1.200\n", "'1.200' could have a decimal mark"),
        ("File,Load\na,high\n", "row 2, column 'Load': 'high' is not a number"),
        ("File,Ambient\na,2.5-\n", "'2.5-' is not a number"),
        ("File,Load (MW)\na,5\n", "is in 'mw'"),
        ("File,Humidity\na,140\n", "it must be at most 100"),
        ("File,Ambient\na,12,5\n", "row 2 has more cells"),
        ("File,Asset,Tag\na,b,c\n", "'Asset' and 'Tag' mean the same"),
        ("From,To,Load\n2024-05-31 10:00,2024-05-30 11:00,5\n", "ends before it starts"),
        ("File,Asset\na,Bahía\n", "CSV UTF-8"),
        ("1,2,3\n", "no row of headings"),
        ("", "no row of headings"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(sheet, text, message):
    with pytest.raises(InputError, match=message):
        sheet(text, "cp1252")


def test_several_rows_for_one_image_are_all_in_it(sheet):
    book = sheet("File,Asset,Phase,Load\nIR_0042,CT 1,A,5\nIR_0042,CT 1,B,\nIR_0042,DS 2,B,\n")
    assert book.context_for(PATH, None) == Context(asset="CT 1 + DS 2", load_a=5)


def test_one_clear_date_settles_the_others(sheet):
    book = sheet("Date,Load\n01/06/2024,5\n31/05/2024,6\n")
    assert book.context_for(PATH, datetime(2024, 6, 1, 9)).load_a == 5


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_every_column_of_the_template_is_understood_and_it_is_never_overwritten(card, tmp_path, name):
    assert run_command("context", tmp_path / name, card).exit_code == 0
    assert read_context_sheet(tmp_path / name).ignored_headings == ()
    assert run_command("context", tmp_path / name).exit_code == 2


def test_the_template_lists_the_images(card, tmp_path):
    (card / "bay1" / "hot.jpg").rename(card / "=hot.jpg")
    run_command("context", tmp_path / "sheet.csv", card)
    assert (tmp_path / "sheet.csv").read_text(encoding="utf-8").splitlines()[1:] == ["./=hot.jpg", "bay2/sound.jpg"]
