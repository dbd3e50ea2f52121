"""How assets have changed from survey to survey."""

from dataclasses import replace

from thermovolt.languages import ENGLISH, UNKNOWN, Language
from thermovolt.messages import message
from thermovolt.records import terms
from thermovolt.records.history import AssetHistory, Fault, Observation
from thermovolt.records.inspection import SEVERITY_RANK
from thermovolt.records.visits import Figures
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Table, columns
from thermovolt.report.theme import Tone
from thermovolt.report.wording import listed, title
from thermovolt.site.following import load_factors
from thermovolt.site.trends import usable_load_ratio
from thermovolt.survey.history import last_judged

_CHANGE_TONES: dict[str, Tone] = {
    "worse": "critical",
    "new": "serious",
    "not_judged": "neutral",
    "better": "good",
    "repaired": "good",
    "not_inspected": "neutral",
    "unchanged": "neutral",
}
"""In the order of the list of changes."""
_MOST_SURVEYS_SHOWN = 6


def change_badge(change: str, language: Language = ENGLISH) -> Cell:
    return Cell(title(terms.CHANGES[change], language), tone=_CHANGE_TONES[change])


def asset_badge(history: AssetHistory, language: Language = ENGLISH) -> Cell:
    """Where it was not judged, the badge says why."""
    badge = change_badge(history.change or "not_judged", language)
    return replace(badge, text=title(terms.FATES[history.reason], language)) if history.reason else badge


def observation_table(history: AssetHistory, language: Language) -> Table:
    """One asset in its latest surveys."""
    shown, now = history.observations[-_MOST_SURVEYS_SHOWN:], _now(history)
    corrected = [None if seen is now else difference_at_load_k(seen, now) for seen in shown]
    figures = [message("Highest"), message("Ambient"), message("Load"), message("Difference")]
    at_load = [message("At today’s load")] * any(corrected)
    rows = [
        [
            Cell(_day(seen, language) or seen.survey, seen.survey if seen.taken else ""),
            Cell(_state(seen, language)),
            Cell(language.temperature(seen.max_c)),
            Cell(language.temperature(seen.ambient_c)),
            Cell(wording.load(seen.load_a, seen.load_pct, language) or UNKNOWN),
            Cell(difference := language.difference(worst_difference_k(seen))),
            *[Cell(difference if seen is now else _estimate(range_k, language))] * any(corrected),
        ]
        for seen, range_k in zip(shown, corrected, strict=True)
    ]
    widths = {message("Survey"): 2.4, message("State"): 1.8} | dict.fromkeys(figures, 1.6)
    widths |= dict.fromkeys([message("Load"), *at_load], 2.4)
    return Table(language.say(message("History of this asset")), columns(language, widths, figures + at_load), rows)


def change_table(histories: tuple[AssetHistory, ...], language: Language) -> Table:
    """Every asset that an earlier survey saw, the worsened first, and of like changes the gravest."""
    changed = sorted((each for each in histories if each.change), key=_place_in_list)
    widths = {
        message("Asset"): 2.8,
        message("Change"): 2.1,
        message("Before"): 3.3,
        message("Before, at today’s load"): 2.2,
        message("Now"): 3.3,
    }
    return Table("", columns(language, widths), (_change_row(history, language) for history in changed))


def worst_difference_k(seen: Observation) -> float | None:
    return fault.difference_k if (fault := _worst_fault(seen)) else None


def difference_at_load_k(seen: Observation, now: Observation | None) -> tuple[float, float] | None:
    """The least and the most that an earlier fault would show now; None if it ignores load, or that cannot be told."""
    fault = _worst_fault(seen)
    if not (now and fault and fault.heating == "current" and fault.difference_k):
        return None
    ratio = usable_load_ratio(*(Figures(load_a=each.load_a, load_pct=each.load_pct) for each in (seen, now)))
    if ratio is None:
        return None
    low_k, high_k = sorted(fault.difference_k * factor for factor in load_factors(ratio))
    return low_k, high_k


def _worst_fault(seen: Observation) -> Fault | None:
    return max(seen.faults, key=lambda each: (SEVERITY_RANK[each.severity], abs(each.difference_k or 0)), default=None)


def _place_in_list(history: AssetHistory) -> tuple[int, int]:
    severity = now.severity if (now := _now(history)) else None
    return list(_CHANGE_TONES).index(history.change or ""), -SEVERITY_RANK[severity] if severity else 0


def _now(history: AssetHistory) -> Observation | None:
    return None if history.change == "not_inspected" else history.observations[-1]


def _change_row(history: AssetHistory, language: Language) -> list[Cell]:
    now = _now(history)
    before = last_judged(history.observations[:-1] if now else history.observations)
    is_load_free = before and (fault := _worst_fault(before)) and fault.heating == "voltage"
    why_not = language.say(message("does not depend on load")) if is_load_free else ""
    return [
        Cell(history.asset, listed(history.bay, wording.phase(history.phase, language))),
        asset_badge(history, language),
        _summary(before, language),
        Cell(_estimate(difference_at_load_k(before, now) if before else None, language), why_not),
        _summary(now, language),
    ]


def _estimate(range_k: tuple[float, float] | None, language: Language) -> str:
    if range_k is None:
        return UNKNOWN
    ends = (language.number(language.from_kelvin(end_k), ".0f") for end_k in range_k)
    return f"{wording.ABOUT}{language.span(*ends)} {language.difference_symbol}"


def _summary(seen: Observation | None, language: Language) -> Cell:
    if seen is None:
        return Cell(UNKNOWN)
    difference_k, load = worst_difference_k(seen), wording.load(seen.load_a, seen.load_pct, language)
    size = None if difference_k is None else message("difference {size_k:.1f} K", size_k=difference_k)
    conditions = [
        None if seen.ambient_c is None else message("ambient {air_c:.1f} °C", air_c=seen.ambient_c),
        load and message("load {load}", load=load),
    ]
    return Cell(
        listed(_state(seen, language), size and language.say(size)),
        listed(_day(seen, language) or seen.survey, *map(language.say, filter(None, conditions))),
    )


def _state(seen: Observation, language: Language) -> str:
    return title(terms.SEVERITIES[seen.severity] if seen.severity else terms.VERDICTS[seen.verdict], language)


def _day(seen: Observation, language: Language) -> str:
    return language.moment(seen.taken.date()) if seen.taken else ""
