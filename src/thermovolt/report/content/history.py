"""How assets have changed from survey to survey."""

from dataclasses import replace

from thermovolt.records.history import AssetHistory, Observation
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Column, Table
from thermovolt.report.theme import Tone
from thermovolt.report.units import UNKNOWN, Units
from thermovolt.survey.history import last_judged

_CHANGE_TONES: dict[str, Tone] = {
    "worse": "critical",
    "new": "serious",
    "better": "good",
    "repaired": "good",
    "not_judged": "neutral",
    "not_inspected": "neutral",
    "unchanged": "neutral",
}
"""In the order of the list of changes."""
_REASONS: dict[str | None, str] = {
    "not_seen": "Not seen",
    "low_load": "Load too low",
    "still_warm": "Still warm",
    "not_comparable": "Not comparable",
}
_MOST_SURVEYS_SHOWN = 6


def change_badge(change: str) -> Cell:
    return Cell(wording.label(change), tone=_CHANGE_TONES[change])


def asset_badge(history: AssetHistory) -> Cell:
    """Where it was not judged, the badge says why."""
    badge = change_badge(history.change or "not_judged")
    return replace(badge, text=_REASONS[history.reason]) if history.reason in _REASONS else badge


def observation_table(history: AssetHistory, units: Units) -> Table:
    """One asset in its latest surveys."""
    figures = (Column(name, 2, numeric=True) for name in ("Highest", "Rise", "Ambient", "Load"))
    rows = [
        [
            Cell(wording.listed(_day(seen), seen.survey)),
            Cell(_state(seen)),
            Cell(units.temperature(seen.max_c)),
            Cell(units.difference(seen.rise_k)),
            Cell(units.temperature(seen.ambient_c)),
            Cell(wording.load(seen.load_a, seen.load_pct) or UNKNOWN),
        ]
        for seen in history.observations[-_MOST_SURVEYS_SHOWN:]
    ]
    return Table("History of this asset", [Column("Survey", 4), Column("State", 2), *figures], rows)


def change_table(histories: tuple[AssetHistory, ...], units: Units) -> Table:
    """Every asset that an earlier survey saw, the worsened first."""
    order = list(_CHANGE_TONES)
    changed = sorted(((h.change, h) for h in histories if h.change), key=lambda pair: order.index(pair[0]))
    columns = [Column("Asset", 3), Column("Change", 1.8), Column("Before", 4), Column("Now", 4)]
    return Table("", columns, (_change_row(change, history, units) for change, history in changed))


def _change_row(change: str, history: AssetHistory, units: Units) -> list[Cell]:
    earlier, now = list(history.observations), None
    if change != "not_inspected":
        now = earlier.pop()
    asset = Cell(history.asset, wording.listed(history.bay, history.phase and f"phase {history.phase}"))
    return [asset, asset_badge(history), _summary(last_judged(earlier), units), _summary(now, units)]


def _summary(seen: Observation | None, units: Units) -> Cell:
    if seen is None:
        return Cell(UNKNOWN)
    rise = None if seen.rise_k is None else f"rise {units.difference(seen.rise_k)}"
    ambient = None if seen.ambient_c is None else f"ambient {units.temperature(seen.ambient_c)}"
    load = wording.load(seen.load_a, seen.load_pct)
    return Cell(
        wording.listed(_state(seen), rise), wording.listed(_day(seen) or seen.survey, ambient, load and f"load {load}")
    )


def _state(seen: Observation) -> str:
    return wording.label(seen.severity or seen.verdict)


def _day(seen: Observation) -> str:
    return f"{seen.taken:%Y-%m-%d}" if seen.taken else ""
