import doctest
import inspect
import re
import typing
from importlib import import_module
from pathlib import Path

import pytest

import thermovolt
from tests.survey.cards import save

PUBLIC = [getattr(thermovolt, name) for name in thermovolt.__all__]


@pytest.fixture
def desk(card, tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    Path("assets.csv").write_text("Folder,Asset\nbay1,DS 1\n")
    save(Path("IR_0042.jpg"), fault_k=45)


def examples():
    for module in ("library.image", "library.survey", "survey.settings"):
        yield from (
            test for test in doctest.DocTestFinder().find(import_module(f"thermovolt.{module}")) if test.examples
        )


@pytest.mark.parametrize("example", list(examples()), ids=lambda example: example.name)
def test_the_docstrings_examples(desk, example):
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0


def test_the_manuals_examples(desk, capsys):
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "Northern Grid" in Path("may/report.html").read_text(encoding="utf-8")
    assert "bay1/hot.jpg" in capsys.readouterr().out


def types_in(hint):
    if isinstance(hint, type):
        yield hint
    for part in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from types_in(part)


def test_every_type_in_a_public_signature_is_exported():
    methods = [method for name, method in vars(thermovolt.Survey).items() if not name.startswith("_")]
    given = [thermovolt.Settings, thermovolt.ReportOptions, thermovolt.ReadOptions, thermovolt.SurveyRun]
    signed = [*filter(inspect.isfunction, PUBLIC), *methods, *given]
    hints = [hint for each in signed for hint in typing.get_type_hints(each).values()]
    ours = {each for hint in hints for each in types_in(hint) if each.__module__.startswith("thermovolt")}
    assert {thermovolt.Step, thermovolt.SetScene, thermovolt.PictureOptions} <= ours
    assert [each for each in ours if each not in PUBLIC] == []


def test_a_decision_does_not_wait_for_a_report_nor_change_it(card, out, monkeypatch):
    thermovolt.inspect_survey(card, out, thermovolt.Settings(segmenter="otsu"))

    def write_while_a_reviewer_decides(survey, path):
        with thermovolt.open_survey(out) as other:
            other.dismiss(other.findings()[0])
        path.write_text(f"{len(survey.store.findings())} finding")

    monkeypatch.setattr("thermovolt.store.database._WAIT_FOR_OTHER_WRITER_S", 0)
    monkeypatch.setattr("thermovolt.report.documents.word.write_docx", write_while_a_reviewer_decides)
    with thermovolt.open_survey(out) as survey:
        survey.write_reports(thermovolt.ReportOptions(docx=True))
        assert ((out / "report.docx").read_text(), survey.findings()) == ("1 finding", [])


def test_reading_settings_are_not_ignored_for_an_image_that_was_already_read(card):
    dull = thermovolt.Settings(reading={"scene": {"emissivity": 0.5}})
    with pytest.raises(thermovolt.InputError, match="need a file"):
        thermovolt.inspect(thermovolt.read(card / "bay1" / "hot.jpg"), settings=dull)
