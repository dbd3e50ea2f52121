import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.grading.suspects import graded, measurement, suspect, voltage_suspect
from thermovolt.grading.image import grade_image
from thermovolt.grading.levels import LEVEL_RANK
from thermovolt.records.context import Context
from thermovolt.records.corrections import Decide
from thermovolt.records.equipment import Candidate
from thermovolt.records.measurement import Ambient, Doubt


@pytest.mark.parametrize(
    ("part", "hot_c", "reference_c", "ambient_c", "delta_pct", "in_2016", "in_2008"),
    [
        ("joint", 60, 30, 25, 85.7, "serious", "serious"),
        ("joint", 70, 26, 25, 97.8, "serious", "critical"),
        ("joint", 85, 27, 25, 96.7, "critical", "critical"),
        ("joint", 115, 100, 25, 16.7, "critical", "critical"),
        ("disconnector", 85, 60, 25, 41.7, "minor", "minor"),
        ("bushing_head", 56, 50, 30, 23.1, "serious", "serious"),
        ("joint", 40, 36, 25, 26.7, None, "minor"),
        ("joint", 27, 25.1, 25, 95.0, None, None),  # Below the floor on rise, δ does not decide.
        ("bushing_head", 56, 55, 50, 16.7, "serious", "serious"),  # The floor does not switch off the limits.
        ("joint", 80, 70, 25, 18.2, "serious", "minor"),
        ("joint", 110, 100, 25, 11.8, "serious", "serious"),
        ("tank", 60, 26, 25, 97.1, "minor", "minor"),
        ("joint", 65, 40, -10, 33.3, "minor", "minor"),  # 25 K is a finding whatever δ says.
    ],
)
def test_worked_cases(part, hot_c, reference_c, ambient_c, delta_pct, in_2016, in_2008):
    for standard, severity in (("dlt664-2016", in_2016), ("dlt664-2008", in_2008)):
        finding = graded(suspect(hot_c, reference_c, part=part), standard=standard, ambient_c=ambient_c)
        assert (finding and finding.severity) == severity
        assert finding is None or (finding.delta_pct, finding.severity_range) == (delta_pct, None)


def test_a_finding_shows_its_evidence():
    finding = graded(suspect(60, 30), ambient_c=25)
    assert (finding.reference_c, finding.difference_k, finding.rise_k, finding.kind) == (30, 30, 35, "joint")
    assert [(grade.standard, grade.grade, grade.rule, grade.trust) for grade in finding.grades] == [
        ("DL/T 664-2016", "serious", "δ ≥ 80 % and rise ≥ 15 K", "two sources"),
        ("NETA Table 100.18, over a like part", "major defect", "difference > 15 K", "two sources"),
        ("NETA Table 100.18, over ambient", "keep watching", "rise > 20 K", "two sources"),
    ]
    assert finding.action.startswith("Repair soon")
    assert finding.diagnosis.cause == "Poor contact."


@pytest.mark.parametrize(
    ("difference_k", "grade"),
    [(0.9, None), (1, "possible"), (3, "possible"), (3.5, "probable"), (15, "probable"), (15.1, "major")],
)
def test_neta_has_no_gaps_between_its_bands(difference_k, grade):
    finding = graded(suspect(30 + difference_k, 30), standard="neta", ambient_c=25)
    assert (finding and finding.grades[0].grade) == (grade and f"{grade} defect")


@pytest.mark.parametrize(
    ("part", "hot_c", "severity"),
    [("joint", 91, "critical"), ("joint", 76, "serious"), ("disconnector", 76, "critical"), ("joint", 55, "minor")],
)
def test_iec_limits(part, hot_c, severity):
    assert graded(suspect(hot_c, 30, part=part), standard="iec", ambient_c=25).severity == severity


@pytest.mark.parametrize(
    ("part", "hot_c", "severity"),
    [("joint", 101, "critical"), ("joint", 91, "serious"), ("joint", 85, "minor"), ("disconnector", 76, "critical")],
)
def test_iec_62271_lets_a_bolted_joint_run_warmer(part, hot_c, severity):
    finding = graded(suspect(hot_c, 30, part=part), standard="iec62271-2017", ambient_c=25)
    assert (finding.severity, finding.grades[0].standard) == (severity, "IEC 62271-1:2017 limits")


def test_a_standard_without_voltage_rules_leaves_them_to_the_next():
    finding = graded(voltage_suspect(1.5), standard="iec", kind="arrester")
    assert (finding.severity, finding.grades[0].standard) == ("serious", "DL/T 664-2016")


@pytest.mark.parametrize("ambient_c", [None, 60], ids=["unknown", "above the spot"])
@pytest.mark.parametrize("standard", ["dlt664-2016", "dlt664-2008", "iec"])
def test_a_hot_joint_is_graded_without_a_usable_ambient(standard, ambient_c):
    finding = graded(suspect(50, 25), standard=standard, ambient_c=ambient_c)
    assert (finding.severity, finding.delta_pct) == ("minor", None)
    if standard == "dlt664-2016":
        assert finding.severity_range == ("minor", "serious")
        assert "No usable ambient" in finding.notes[0]


def test_a_small_rise_with_a_large_delta_is_provisional():
    finding = graded(suspect(33, 25.2), ambient_c=25)
    assert (finding.severity, finding.grades[0].grade) == ("minor", "general (provisional)")


@pytest.mark.parametrize(
    ("load_pct", "action"),
    [
        (None, "Watch it, and measure again at a higher load."),
        (20, "Watch it, and measure again at a higher load."),
        (100, "Record it and repair at a planned outage."),
        (40, "Record it and repair at a planned outage. Keep the load from rising: at full load it would be serious."),
    ],
)
def test_the_action_agrees_with_the_load(load_pct, action):
    assert graded(suspect(33, 25.2), ambient_c=25, load_pct=load_pct).action == action


def test_no_grade_is_given_over_a_like_part_where_there_is_none():
    finding = graded(suspect(60, 30, basis="same_unit"), standard="neta", ambient_c=25)
    assert [grade.standard for grade in finding.grades] == ["DL/T 664-2016", "NETA Table 100.18, over ambient"]


def unsure(found, *kinds):
    (item,) = measurement(kind=kinds[0]).equipment
    candidates = tuple(Candidate(kind=kind, probability=0.45) for kind in kinds)
    return measurement(found, equipment=(item.model_copy(update={"kind_sure": False, "candidates": candidates}),))


@pytest.mark.parametrize(
    ("found", "kinds", "severity", "lowest", "settled"),
    [
        (voltage_suspect(1.5), ("current_transformer", "arrester"), "serious", "none", None),
        (suspect(85, 45), ("post_insulator", "bushing"), "critical", "serious", "serious"),
    ],
)
def test_an_unsure_kind_gives_the_graver_grade_until_the_user_names_it(found, kinds, severity, lowest, settled):
    (finding,) = grade_image(unsure(found, *kinds), Context(ambient_c=20)).findings
    assert (finding.severity, finding.severity_range, finding.likely_kinds) == (severity, (lowest, severity), kinds)
    assert finding.question == f"Which is it: {kinds[0].replace('_', ' ')} or {kinds[1]}?"

    named = grade_image(unsure(found, *kinds), Context(ambient_c=20, kind=kinds[0].replace("_", " ").title()))
    assert [(each.severity, each.question) for each in named.findings] == ([(settled, None)] if settled else [])
    assert named.equipment[0].kind_sure


def test_an_unsure_kind_that_changes_no_grade_raises_no_question():
    (finding,) = grade_image(unsure(voltage_suspect(4), "arrester", "bushing")).findings
    assert (finding.severity, finding.severity_range, finding.question) == ("serious", None, None)


def test_only_a_like_unit_can_clear_a_hot_spot():
    cleared = grade_image(measurement(suspect(40, 36)), Context(ambient_c=25))
    assert (cleared.verdict, [found.max_c for found in cleared.within_limits]) == ("healthy", [40])
    kept = graded(suspect(40, 36, basis="same_unit"), ambient_c=25)
    assert (kept.severity, kept.grades[0].grade) == ("minor", "none")


def test_the_users_ambient_outranks_the_scenes_and_is_exact():
    found = measurement(suspect(60, 31.5), ambient=Ambient(celsius=25, origin="scene", why="structure"))
    assert grade_image(found).findings[0].severity_range == ("minor", "serious")
    stated = grade_image(found, Context(ambient_c=20))
    assert (stated.ambient.origin, stated.findings[0].severity, stated.findings[0].rise_k) == ("user", "minor", 40)
    assert stated.findings[0].severity_range is None


def test_uncertainty_across_a_boundary_gives_a_range():
    finding = graded(suspect(108, 60, uncertainty_k=3), ambient_c=25)
    assert (finding.severity, finding.severity_range) == ("serious", ("serious", "critical"))


@pytest.mark.parametrize("difference_k", [0.3, 0.8])
def test_uncertainty_across_no_fault_is_undetermined(difference_k):
    finding = graded(voltage_suspect(difference_k, uncertainty_k=0.4), kind="arrester")
    assert (finding.severity, finding.severity_range[0]) == ("undetermined", "none")
    assert "uncertain by 0.4 K" in finding.notes[0]
    assert "narrower scale" in finding.retake


@pytest.mark.parametrize(
    ("found", "kind"),
    [
        (suspect(26, 20, basis="surroundings", uncertainty_k=14), "joint"),
        (voltage_suspect(2.6, "local_band", uncertainty_k=9), "breaker"),
        (voltage_suspect(-3, "cold_disc", uncertainty_k=9), "insulator_string"),
    ],
)
def test_heating_within_its_error_bar_is_undetermined(found, kind):
    finding = graded(found, kind=kind, ambient_c=18)
    assert (finding.severity, finding.severity_range[0]) == ("undetermined", "none")
    assert graded(found.model_copy(update={"uncertainty_k": 0.5}), kind=kind, ambient_c=18).severity != "undetermined"


def test_an_undetermined_finding_gives_the_remedy_for_each_cause():
    finding = graded(voltage_suspect(3.2, "local_band", uncertainty_k=15.6, clipped=True), kind="arrester")
    assert (finding.severity, finding.severity_range) == ("undetermined", ("none", "critical"))
    assert "more than the difference" in finding.notes[0]
    assert "radiometric file" in finding.retake
    assert "holds the whole fault" in finding.retake


@pytest.mark.parametrize(("clipped", "matter"), [(True, "beyond the scale"), (False, "too imprecise")])
def test_an_error_bar_that_means_nothing_is_not_quoted(clipped, matter):
    finding = graded(voltage_suspect(-6, "cold_disc", uncertainty_k=99, clipped=clipped), kind="insulator_string")
    [note] = finding.notes
    assert matter in note
    assert "99" not in note + finding.retake + finding.action


def test_a_finding_regraded_as_undetermined_has_an_action():
    found = suspect(90, 30)
    regrade = Decide(finding="", decision="regraded", severity="undetermined", anchor=found)
    [finding] = grade_image(measurement(found), Context(ambient_c=25), corrections=[regrade]).findings
    assert (finding.severity, finding.action) == ("undetermined", "Inspect it again or test it, to settle its grade.")


def test_a_standard_that_lacks_its_figure_does_not_say_no_fault():
    def levels(**context):
        return [grade.level for grade in graded(suspect(120, 30), **context).grades]

    assert (levels(), levels(ambient_c=25)) == (["critical"] * 2, ["critical"] * 3)


def test_a_clipped_point_may_be_anything_above():
    finding = graded(suspect(60, 30, clipped=True), ambient_c=25)
    assert (finding.severity, finding.severity_range) == ("serious", ("serious", "critical"))
    assert "scale or range" in finding.retake
    assert finding.action.startswith("Retake it now with a wider scale or range, since it may be critical.")
    assert graded(suspect(40, 36, clipped=True), ambient_c=25).severity == "undetermined"


def test_an_image_without_temperatures_is_never_graded_or_healthy():
    image = grade_image(measurement(suspect(None, None), source="relative"))
    (finding,) = image.findings
    assert (finding.notes, len(image.retake)) == (image.doubts, 1)
    assert (finding.severity, finding.grades) == ("undetermined", ())
    assert grade_image(measurement(source="relative")).verdict == "not_judged"


@pytest.mark.parametrize(
    ("kind", "pattern", "difference_k", "severity", "cause"),
    [
        ("arrester", "whole_unit", 0.4, None, None),
        ("arrester", "whole_unit", 0.5, "minor", "Damp or aged blocks"),
        ("arrester", "local_band", 1.0, "serious", "Damp or aged blocks"),
        ("current_transformer", "whole_unit", 0.9, None, None),
        ("current_transformer", "whole_unit", 2.5, "minor", "dielectric loss"),
        ("bushing", "local_spot", 3.0, "serious", "Discharge"),
        ("bushing", "oil_level", -0.8, "serious", "Low oil"),
        ("insulator_string", "cold_disc", -1.2, "serious", "zero-value"),
        ("cable_termination", "whole_unit", 1.0, "serious", "voids"),
        ("arrester", "local_spot", 70, "critical", "Damp"),
        ("a_kind_of_the_users", "whole_unit", 3.0, "serious", None),
    ],
)
def test_voltage_heating_goes_by_kind_and_pattern(kind, pattern, difference_k, severity, cause):
    finding = graded(voltage_suspect(difference_k, pattern), kind=kind, ambient_c=18, load_pct=50, wind_m_s=3)
    assert (finding and finding.severity) == severity
    if finding:
        assert (finding.difference_k, finding.delta_pct, finding.projections) == (difference_k, None, ())
        assert cause in finding.diagnosis.cause if cause else finding.diagnosis is None


def test_projections_stand_beside_the_measured_grade():
    finding = graded(suspect(35, 26), ambient_c=25, load_a=300, rating_a=600, wind_m_s=4)
    assert finding.severity == "minor"
    assert [(case.condition, case.rise_k, case.levels) for case in finding.projections] == [
        ("full load", (28.3, 40.0), ("serious", "serious")),
        ("still air", (10.0, 18.6), ("minor", "serious")),
        ("full load in still air", (28.3, 74.4), ("serious", "serious")),
    ]


@pytest.mark.parametrize(("context", "reason"), [({"load_pct": 20}, "under 30%"), ({"wind_m_s": 9}, "over 8 m/s")])
def test_projections_are_withheld_out_of_their_range(context, reason):
    finding = graded(suspect(60, 30), ambient_c=25, **context)
    assert finding.projections == ()
    assert reason in finding.notes[-1]


@pytest.mark.parametrize(
    ("kind", "context", "verdict", "doubt"),
    [
        ("joint", {"wind_m_s": 5, "load_pct": 30, "humidity_pct": 85, "ambient_c": 5}, "healthy", None),
        ("joint", {"wind_m_s": 6}, "not_judged", "wind > 5 m/s"),
        ("joint", {"load_a": 100, "rating_a": 600}, "not_judged", "load < 30 %"),
        ("joint", {"humidity_pct": 90}, "healthy", "humidity > 85 %"),
        ("arrester", {"wind_m_s": 2}, "healthy", "wind > 1.5 m/s"),
    ],
)
def test_survey_conditions(kind, context, verdict, doubt):
    inspection = grade_image(measurement(kind=kind), Context(**context))
    assert inspection.verdict == verdict
    assert [doubt in text for text in inspection.doubts] == ([True] if doubt else [])


def test_an_image_that_could_not_be_judged_is_not_healthy():
    assert grade_image(measurement(equipment=())).verdict == "not_judged"
    blurred = grade_image(measurement(doubts=(Doubt(reason="Blurred.", retake="Focus.", blocking=True),)))
    assert (blurred.verdict, blurred.doubts, blurred.retake) == ("not_judged", ("Blurred.",), ("Focus.",))


def test_a_decision_follows_a_finding_that_shifts_and_spares_its_neighbour():
    dismissal = Decide(finding="any", decision="dismissed", anchor=suspect(60, 30))
    inspection = grade_image(measurement(suspect(61, 30, x=12), suspect(70, 30, x=40)), corrections=[dismissal])
    assert ([found.x for found in inspection.dismissed], [found.x for found in inspection.findings]) == ([12], [40])


def test_an_accepted_finding_outlives_a_model_that_misses_it():
    acceptance = Decide(finding="any", decision="accepted", anchor=suspect(60, 30))
    (finding,) = grade_image(measurement(), Context(ambient_c=25), corrections=[acceptance]).findings
    assert (finding.severity, finding.review.decision) == ("serious", "accepted")
    assert "no longer finds" in finding.notes[-1]


def test_accepting_changes_no_grade():
    unsure = voltage_suspect(0.6, uncertainty_k=0.4)
    acceptance = Decide(finding="any", decision="accepted", anchor=unsure)
    (finding,) = grade_image(measurement(unsure, kind="arrester"), corrections=[acceptance]).findings
    assert finding.severity == finding.review.software_severity == "undetermined"


@given(st.floats(0, 120), st.floats(0, 40), st.floats(0, 30), st.sampled_from(["dlt664-2016", "dlt664-2008", "neta"]))
def test_a_hotter_spot_is_never_graded_lower(difference_k, more_k, healthy_rise_k, standard):
    def rank(over_k):
        finding = graded(suspect(20 + healthy_rise_k + over_k, 20 + healthy_rise_k), standard=standard, ambient_c=20)
        return LEVEL_RANK[finding.severity if finding else "none"]

    assert rank(difference_k + more_k) >= rank(difference_k)
