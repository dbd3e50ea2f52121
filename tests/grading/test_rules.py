from typing import get_args

import pytest

from tests.grading.suspects import measurement, suspect
from thermovolt.grading.image import grade_image
from thermovolt.grading.levels import Ladder
from thermovolt.grading.rules import Case, load_rulebook, may_pass
from thermovolt.records.context import Context
from thermovolt.records.equipment import FAMILY_OF_KIND
from thermovolt.records.errors import InputError
from thermovolt.records.measurement import Part

OWN_RULES = """
name = "Company rule 7"
extends = "dlt664-2016"
remove = ["wind"]

[[rules]]
id = "joint-critical"
heating = "current"
parts = ["joint"]
when = ["max_c > 55"]
grade = "critical"
source = "Manual, page 3"
trust = "purchased copy"
"""


def test_a_utility_can_replace_or_remove_one_row(tmp_path):
    (tmp_path / "own.toml").write_text(OWN_RULES, encoding="utf-8-sig", newline="\r\n")
    found = measurement(suspect(60, 30), suspect(60, 30, part="disconnector", x=90))
    inspection = grade_image(found, Context(ambient_c=25, wind_m_s=6), load_rulebook(files=[tmp_path / "own.toml"]))
    joint, disconnector = inspection.findings
    assert (joint.severity, disconnector.severity, inspection.doubts) == ("critical", "serious", ())
    assert (joint.grades[0].standard, joint.grades[0].trust) == ("Company rule 7", "purchased copy")


def test_a_rule_finds_its_kind_however_that_is_typed(tmp_path):
    (tmp_path / "own.toml").write_text(OWN_RULES.replace('parts = ["joint"]', 'kinds = ["Post insulator"]'))
    found = measurement(suspect(60, 30), kind="post_insulator")
    inspection = grade_image(found, Context(ambient_c=25), load_rulebook(files=[tmp_path / "own.toml"]))
    assert inspection.findings[0].severity == "critical"


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        ("max > 55", "max_c > 55", "must be about one of max_c"),
        ("max_c above 55", "max_c > 55", "is not a test"),
        ('grade = "urgent"', 'grade = "critical"', "gives the grade 'urgent'"),
        ('["joints"]', '["joint"]', "rules 'joint-critical' parts"),
        ('"max_c > 55"', '["max_c > 55"]', "when: it must be a list"),
        ('"wind"', '["wind"]', "`remove` must be a list"),
        ("[rules]", "[[rules]]", r"must be a \[\[rules"),
        ('[[rules]]\nid = "joint-critical"\n[[rules]]', "[[rules]]", "two rules have the id"),
        ("Compa\xf1\xeda", "Company", "save it as UTF-8"),
        ('["wnd"]', '["wind"]', "cannot remove 'wnd'"),
        ("", 'id = "joint-critical"', "with an id"),
        ("dlt665", "dlt664-2016", "no standard 'dlt665'"),
        ("[[rules]", "[[rules]]", "line 6"),
    ],
)
def test_a_mistake_in_a_rules_file_is_named(tmp_path, wrong, right, message):
    (tmp_path / "own.toml").write_text(OWN_RULES.replace(right, wrong), encoding="cp1252")
    with pytest.raises(InputError, match=message):
        load_rulebook(files=[tmp_path / "own.toml"])


@pytest.mark.parametrize("name", ["dlt664-2016", "dlt664-2008"])
def test_every_part_and_kind_has_a_limit(name):
    standard = load_rulebook([name]).standards[0]
    very_hot = {"max_c": 200, "difference_k": 1, "rise_k": 180, "delta_pct": 1}
    for part in set(get_args(Part)) - {"insulation"}:
        assert Ladder.of(standard, Case("current", part, None, "hot_spot")).level(very_hot) == "critical"
    warm = {"max_c": 25, "difference_k": 5, "rise_k": None, "delta_pct": None}
    for kind in (*FAMILY_OF_KIND, None):
        assert Ladder.of(standard, Case("voltage", "insulation", kind, "whole_unit")).level(warm) == "serious"


@pytest.mark.parametrize(("warmest_c", "is_open"), [(49, False), (50, True), (200, True)])
def test_a_band_of_temperatures_stays_open_beside_a_warmer_reading(warmest_c, is_open):
    assert may_pass(["max_c >= 50", "max_c < 60"], {"max_c": warmest_c}) is is_open
