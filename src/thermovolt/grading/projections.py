"""What a current-heating fault would reach at full load and in still air."""

from collections.abc import Sequence

from thermovolt.grading.levels import LEVEL_RANK, Ladder, quantities
from thermovolt.messages import message
from thermovolt.records.context import Context
from thermovolt.records.inspection import Level, Projection
from thermovolt.records.terms import SEVERITIES

MIN_LOAD_SHARE = 0.3
MAX_WIND_M_S = 8.0
_FULL_LOAD = message("full load")
_STILL_M_S = 1.0
LOAD_EXPONENTS = (1.5, 2.0)
_WIND_EXPONENT = 0.448
_LOAD_BASIS = message("rise × (rating / load)ⁿ, n from 1.5 (unverified) to 2 (two sources)")
_WIND_BASIS = message("up to rise × wind^0.448, for bare metal (unverified)")

Factors = tuple[float, float]


def project(
    ladder: Ladder, hot_c: float, reference_c: float, ambient_c: float, context: Context
) -> tuple[Projection, ...]:
    """One projection for each of load and wind that is known and in range, and one for both."""
    cases = []
    if load := _load_factors(context.load_share):
        cases.append((_FULL_LOAD, load, _LOAD_BASIS))
    if wind := _wind_factors(context.wind_m_s):
        cases.append((message("still air"), wind, _WIND_BASIS))
    if load and wind:
        cases.append(
            (message("full load in still air"), (load[0] * wind[0], load[1] * wind[1]), message("both of the above"))
        )

    projections = []
    for condition, factors, basis in cases:
        # Both rises grow by one factor, so δ stays as it was.
        rises_k = [(hot_c - ambient_c) * factor for factor in factors]
        references_c = [ambient_c + (reference_c - ambient_c) * factor for factor in factors]
        low, high = (
            ladder.level(quantities(ambient_c + rise_k, reference, ambient_c))
            for rise_k, reference in zip(rises_k, references_c, strict=True)
        )
        projections.append(
            Projection(
                condition=condition,
                rise_k=(round(rises_k[0], 1), round(rises_k[1], 1)),
                max_c=(round(ambient_c + rises_k[0], 1), round(ambient_c + rises_k[1], 1)),
                levels=(low, high),
                basis=basis,
            )
        )
    return tuple(projections)


def load_warning(projections: Sequence[Projection], level: Level) -> str | None:
    """What an action must add where full load would surely give a graver grade than was measured."""
    at_full = next((projection.levels[0] for projection in projections if projection.condition == _FULL_LOAD), level)
    if LEVEL_RANK[at_full] <= LEVEL_RANK[level]:
        return None
    return message("Keep the load from rising: at full load it would be {level}.", level=SEVERITIES[at_full])


def why_withheld(context: Context, has_ambient: bool) -> list[str]:
    """Why load or wind, though given, yields no projection."""
    share, wind_m_s = context.load_share, context.wind_m_s
    if not has_ambient:
        return [] if share is None and wind_m_s is None else [message("No projection is made without an ambient.")]
    reasons: list[str] = []
    if share is not None and share < MIN_LOAD_SHARE:
        reasons.append(
            message(
                "No projection to full load is made from under {load_pct:.0f}% of the rating.",
                load_pct=100 * MIN_LOAD_SHARE,
            )
        )
    if share is None and context.load_a is not None:
        reasons.append(message("No projection to full load is made without the rated current."))
    if wind_m_s is not None and wind_m_s > MAX_WIND_M_S:
        reasons.append(
            message("No projection to still air is made from a wind over {wind_m_s:g} m/s.", wind_m_s=MAX_WIND_M_S)
        )
    return reasons


def _load_factors(share: float | None) -> Factors | None:
    if share is None or not MIN_LOAD_SHARE <= share < 1:
        return None
    return share ** -LOAD_EXPONENTS[0], share ** -LOAD_EXPONENTS[1]


def _wind_factors(wind_m_s: float | None) -> Factors | None:
    """From 1, for a part that lay in the lee, to the published factor."""
    if wind_m_s is None or not _STILL_M_S < wind_m_s <= MAX_WIND_M_S:
        return None
    return 1.0, wind_m_s**_WIND_EXPONENT
