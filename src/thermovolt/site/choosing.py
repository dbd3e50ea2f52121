"""Which of the views that fit an image it surely shows."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from thermovolt.names import folded
from thermovolt.records.context import Context
from thermovolt.records.thermogram import Position
from thermovolt.records.views import Possibility, Whereabouts

_RIVAL_SHARE = 0.6
"""Of the best likeness. The right bay by night may fit worse than its neighbour by day."""
CLEAR_LEAD = 1.25
"""With nothing else to go by, the best view must be this many times as alike as the next."""
_POSITION_ERROR_M, _ELSEWHERE_M = 5.0, 150.0
_METRES_PER_DEGREE = 111_200
_WORD_BREAK = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Clues:
    """What tells look-alike views apart, where pixels cannot."""

    path: str = ""
    position: Position | None = None
    context: Context | None = None
    next_in_round: int | None = None
    """The view that the order of the images suggests."""


def choose(possible: Sequence[Possibility], clues: Clues) -> int | None:
    """None if it shows no view, or if that is for a person to say."""
    views = rivals_among(possible, clues)
    return views[0] if len(views) == 1 else clues.next_in_round if clues.next_in_round in views else None


def rivals_among(possible: Sequence[Possibility], clues: Clues) -> list[int]:
    """The views that nothing but the order of the images could tell apart."""
    fitting = [
        each for each in possible if not (contradicts(each, clues.context) or is_elsewhere(each, clues.position))
    ]
    # A name is evidence of its own, so it makes a faint likeness sure.
    sure = [each for each in fitting if each.is_sure or _is_named(each, clues)]
    rivals = [each for each in sure if each.placement.likeness >= _RIVAL_SHARE * sure[0].placement.likeness]
    folder = folded(PurePath(clues.path).parent.name)
    rivals = [each for each in rivals if _is_named(each, clues)] or rivals
    rivals = _nearest(rivals, clues.position)
    rivals = [each for each in rivals if folder and folded(each.folder) == folder] or rivals
    rivals = [each for each in rivals if CLEAR_LEAD * each.placement.likeness >= rivals[0].placement.likeness]
    return [each.view for each in (rivals if len(set(map(_subject, rivals))) > 1 else rivals[:1])]


def contradicts(view: Whereabouts, context: Context | None) -> bool:
    """Whether the user has said that the image is of another bay, asset or phase."""
    pairs = ((getattr(view, name), getattr(context, name, None)) for name in ("bay", "asset", "phase"))
    return any(own and given and folded(own) != folded(given) for own, given in pairs)


def is_elsewhere(view: Whereabouts, position: Position | None) -> bool:
    return bool(view.position and position and _distance_m(view.position, position) > _ELSEWHERE_M)


def _subject(view: Possibility) -> tuple[str, ...]:
    """Two views of one asset are no rivals."""
    return tuple(folded(name or "") for name in (view.bay, view.asset or view.name, view.phase))


def _is_named(view: Possibility, clues: Clues) -> bool:
    asset = clues.context and clues.context.asset
    return in_words(view.name) in phrases(clues.path) or (bool(asset) and folded(asset or "") == _subject(view)[1])


def in_words(name: str) -> str:
    return " ".join(_WORD_BREAK.split(folded(name))).strip()


def phrases(path: str) -> Iterator[str]:
    """Each run of words in a file's name and its folder's. A number alone, or a camera's `IR 0042`, names nothing."""
    for name in (PurePath(path).stem, PurePath(path).parent.name):
        words = in_words(name).split()
        runs = (" ".join(words[start:end]) for start in range(len(words)) for end in range(len(words), start, -1))
        yield from (run for run in runs if not re.fullmatch(r"[\d ]*|.*\d{4}.*", run))


def _nearest(views: list[Possibility], position: Position | None) -> list[Possibility]:
    if position is None or not views or not all(view.position for view in views):
        return views
    distances = [_distance_m(view.position or position, position) for view in views]
    return [view for view, metres in zip(views, distances, strict=True) if metres <= min(distances) + _POSITION_ERROR_M]


def _distance_m(first: Position, second: Position) -> float:
    east = (first.longitude_deg - second.longitude_deg) * math.cos(math.radians(first.latitude_deg))
    return _METRES_PER_DEGREE * math.hypot(east, first.latitude_deg - second.latitude_deg)


def context_of(view: Whereabouts) -> Context:
    return Context(asset=view.asset or view.name, bay=view.bay, phase=view.phase)


def named_by(view: Whereabouts, given: Context) -> Context:
    """The names alone: the user's, and else the view's."""
    return context_of(view).overridden_by(Context(asset=given.asset, bay=given.bay, phase=given.phase))
