"""The records' codes in words, for reports, the page and the software's own sentences. All are in lower case."""

from thermovolt.messages import Message, message
from thermovolt.records.equipment import family_of
from thermovolt.records.inspection import Change, Fate, Level, Severity, Verdict
from thermovolt.records.measurement import Checked, Heating, Part, Pattern
from thermovolt.records.thermogram import Source
from thermovolt.records.visits import DefectState

KINDS: dict[str, Message] = {
    "arrester": message("arrester"),
    "current_transformer": message("current transformer"),
    "voltage_transformer": message("voltage transformer"),
    "breaker": message("breaker"),
    "bushing": message("bushing"),
    "post_insulator": message("post insulator"),
    "insulator_string": message("insulator string"),
    "cable_termination": message("cable termination"),
    "joint": message("joint"),
    "disconnector": message("disconnector"),
    "fuse": message("fuse"),
    "transformer_tank": message("transformer tank"),
    "conservator": message("conservator"),
    "capacitor": message("capacitor"),
    "reactor": message("reactor"),
    "unknown": message("unknown"),
    "column": message("column"),
    "connection": message("connection"),
    "body": message("body"),
}
"""With their families."""
PARTS: dict[Part, Message] = {
    "joint": message("joint"),
    "metal_joint": message("metal-to-metal joint"),
    "conductor": message("conductor"),
    "line_connector": message("line connector"),
    "disconnector": message("disconnector"),
    "breaker_contact": message("breaker contact"),
    "ct_connection": message("current transformer connection"),
    "bushing_head": message("bushing head"),
    "fuse": message("fuse"),
    "tank": message("tank"),
    "insulation": message("insulation"),
    "unknown": message("unidentified part"),
}
PATTERNS: dict[Pattern, Message] = {
    "hot_spot": message("hot spot"),
    "whole_unit": message("whole unit warm"),
    "local_band": message("warm band"),
    "local_spot": message("warm spot"),
    "cold_disc": message("cold disc"),
    "oil_level": message("step at the oil level"),
}
HEATINGS: dict[Heating, Message] = {"current": message("current heating"), "voltage": message("voltage heating")}
CHECKS: dict[Checked, Message] = {"connections": message("connections"), "insulation": message("insulation")}
SEVERITIES: dict[Severity | Level, Message] = {
    "critical": message("critical"),
    "serious": message("serious"),
    "undetermined": message("undetermined"),
    "minor": message("minor"),
    "none": message("no fault"),
}
VERDICTS: dict[Verdict, Message] = {
    "healthy": message("healthy"),
    "findings": message("with findings"),
    "not_judged": message("not judged"),
}
CHANGES: dict[Change | str, Message] = {
    "new": message("new"),
    "worse": message("worse"),
    "unchanged": message("unchanged"),
    "better": message("better"),
    "repaired": message("repaired"),
    "not_judged": message("not judged"),
    "not_inspected": message("not inspected"),
}
"""Of a finding, and of an asset."""
FATES: dict[Fate | str, Message] = {
    "found": message("found again"),
    "still_warm": message("still warm"),
    "repaired": message("repaired"),
    "low_load": message("load too low to tell"),
    "not_judged": message("not judged"),
    "not_seen": message("not in view"),
    "not_comparable": message("not comparable"),
}
SOURCES: dict[Source, Message] = {
    "radiometric": message("measured (radiometric file)"),
    "table": message("measured (exported table)"),
    "colour_bar": message("estimated from the picture’s colours"),
    "relative": message("none: the file shows only warmer and colder"),
}
DECISIONS: dict[str, Message] = {
    "accepted": message("accepted"),
    "dismissed": message("dismissed"),
    "regraded": message("regraded"),
    "added": message("added"),
}
DEFECT_STATES: dict[DefectState, Message] = {
    "open": message("open"),
    "work_ordered": message("work ordered"),
    "repaired": message("repaired"),
    "verified": message("verified"),
}


def part_in_words(part: Part, kind: str | None, is_sure: bool) -> str:
    """What is heating: the part, or for insulation the equipment that it belongs to."""
    if part in ("insulation", "unknown") and kind and kind != "unknown":
        return kind_in_words(kind, is_sure)
    return PARTS[part]


def kind_in_words(kind: str, is_sure: bool = True) -> str:
    """An unsure kind goes by its family. A class of the user's own is not translated."""
    shown = kind if is_sure else family_of(kind)
    return KINDS.get(shown) or shown.replace("_", " ")
