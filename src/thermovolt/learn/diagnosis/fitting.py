"""Logistic regression with each weight held to its physical direction, and its scores on days left out."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from thermovolt.heating.like_parts import Shot
from thermovolt.heating.model import FALSE_ALARM_RATE, DiagnosisModel, Signs, Weights, log_odds_of, score_of
from thermovolt.heating.signs import AGAINST
from thermovolt.learn.diagnosis.examples import Example
from thermovolt.records.errors import InputError
from thermovolt.records.measurement import Aspect, Checked

Table = NDArray[np.float64]

_FOLDS = 6
_LARGE_FAULT_COST = 5.0
_DOUBTS_PER_ALARM = 1.0
_RIDGE = 2.0
_LEAST_SPREAD = 0.2
"""Keeps a sign that is rarely seen from getting a huge weight."""
_NEVER = -20.0


@dataclass(frozen=True, eq=False)
class _Rows:
    """The labelled readings of one aspect."""

    names: list[str]
    signs: Table
    is_fault: Table
    weights: Table
    folds: NDArray[np.intp]

    @classmethod
    def of(cls, aspect: Aspect, examples: Sequence[Example], fold_of_day: Mapping[str, int]) -> "_Rows":
        rows = [
            ({**own, **twins}, is_fault, example.weight(aspect) * _cost(own, is_fault), fold_of_day[example.truth.day])
            for example in examples
            for reading, own, twins, is_fault in zip(
                example.measurement.readings, example.own_signs, example.twin_signs, example.is_fault, strict=True
            )
            if reading.aspect == aspect and twins is not None and is_fault is not None
        ]
        if not rows:
            return cls([], np.zeros((0, 0)), np.zeros(0), np.zeros(0), np.zeros(0, np.intp))
        signs, is_fault, weights, folds = zip(*rows, strict=True)
        return cls(*_table(signs), np.array(is_fault, np.float64), np.array(weights), np.array(folds))

    def fit(self, left_out: int | None) -> Weights:
        kept = self.folds != left_out
        bounds = [(None, 0.0) if name in AGAINST else (0.0, None) for name in self.names]
        weights, offset = _regress(self.signs[kept], self.is_fault[kept], self.weights[kept], bounds)
        return _weights(self.names, weights, offset)


@dataclass(frozen=True)
class Fit:
    model: DiagnosisModel
    """Fitted to every frame."""
    unseen: list[tuple[Example, Shot]]
    """Each frame as measured by a model that was fitted without its day."""


def fit_model(by_source: Mapping[Path, Sequence[Example]], false_alarm_rate: float = FALSE_ALARM_RATE) -> Fit:
    """The score from which heating is reported is set on the days left out, to flag a share of the clean frames."""
    examples = [example for some in by_source.values() for example in some]
    fold_of_day = _folds(examples)
    if len({example.truth.day for example in examples if not example.trials}) < 2:
        raise InputError("fitting needs outlined images with a list of `faults`, of two days or more")
    rows = {aspect: _Rows.of(aspect, examples, fold_of_day) for aspect in get_args(Aspect)}
    by_fold = {
        fold: {aspect: table.fit(fold) for aspect, table in rows.items()} for fold in {*fold_of_day.values(), None}
    }
    scores = {example: _scores(example, by_fold[fold_of_day[example.truth.day]]) for example in examples}
    alarms = [max(scores[example], default=0) for example in examples if example.truth.is_clean and not example.trials]
    shares = 1 - false_alarm_rate * np.array([1, 1 + _DOUBTS_PER_ALARM]).clip(0, 1 / false_alarm_rate)
    reported_from, doubted_from = np.quantile(alarms or [0.5], shares).round(3).tolist()
    smallest: dict[Checked, Weights] = {
        "connections": _smallest_found(scores, "hot_spot", reported_from),
        "insulation": _smallest_found(scores, "warm_sheds", reported_from),
    }
    models = {
        fold: DiagnosisModel(
            log_odds=log_odds, reported_from=reported_from, doubted_from=doubted_from, log_smallest_fault_k=smallest
        )
        for fold, log_odds in by_fold.items()
    }
    taken = (example for example in examples if not example.trials)
    return Fit(models[None], [(each, each.measured_by(models[fold_of_day[each.truth.day]])) for each in taken])


def _cost(signs: Signs, is_fault: float) -> float:
    """Missing a large fault costs more than reporting a lamp."""
    return 1 + (_LARGE_FAULT_COST - 1) * signs.get("large", 0) * (is_fault > 0)


def _folds(examples: Sequence[Example]) -> dict[str, int]:
    """Days are dealt out, those with most faults first, so that the folds hold about as many each."""
    faults = Counter[str]()
    for example in examples:
        faults[example.truth.day] += 1 + 10 * sum(fault.sure for fault in example.truth.faults)
    totals, fold_of_day = [0] * _FOLDS, {}
    for day, count in faults.most_common():
        fold_of_day[day] = totals.index(min(totals))
        totals[fold_of_day[day]] += count
    return fold_of_day


def _scores(example: Example, log_odds: Mapping[Aspect, Weights]) -> list[float]:
    return [
        0.0 if twins is None else score_of(log_odds[reading.aspect].total({**own, **twins}))
        for reading, own, twins in zip(example.measurement.readings, example.own_signs, example.twin_signs, strict=True)
    ]


def _smallest_found(scores: Mapping[Example, Sequence[float]], aspect: Aspect, reported_from: float) -> Weights:
    """The logarithm of the size at which three planted faults in four are found, from the conditions."""
    trials = [
        (
            {**trial.conditions, "size": math.log(trial.size_k)},
            any(own[index] >= reported_from for index in trial.readings),
        )
        for example, own in scores.items()
        for trial in example.trials
        if trial.aspect == aspect and trial.conditions
    ]
    if not trials:
        return Weights()
    names, table = _table([signs for signs, _ in trials])
    bounds = [(None, None)] * (len(names) - 1) + [(0.1, None)]
    weights, offset = _regress(table, np.array([found for _, found in trials], np.float64), np.ones(len(table)), bounds)
    return _weights(names[:-1], -weights[:-1] / weights[-1], (log_odds_of(0.75) - offset) / weights[-1])


def _table(rows: Sequence[Signs]) -> tuple[list[str], Table]:
    names = list(rows[0])
    return names, np.array([[row[name] for name in names] for row in rows])


def _weights(names: Sequence[str], weights: Table, offset: float) -> Weights:
    by_sign = {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True) if round(weight, 3)}
    return Weights(by_sign=by_sign, offset=round(offset, 3))


def _regress(
    signs: Table, is_true: Table, counts: Table, bounds: Sequence[tuple[float | None, float | None]]
) -> tuple[Table, float]:
    if not is_true.any():
        return np.zeros(len(bounds)), _NEVER
    means, spreads = signs.mean(axis=0), np.maximum(signs.std(axis=0), _LEAST_SPREAD)
    table = np.column_stack([(signs - means) / spreads, np.ones(len(signs))])
    ridge = np.append(np.full(len(bounds), _RIDGE), 0)

    def loss(weights: Table) -> tuple[float, Table]:
        log_odds = table @ weights
        misfit = counts @ (np.logaddexp(0, log_odds) - is_true * log_odds)
        return misfit + ridge @ weights**2 / 2, (counts * (expit(log_odds) - is_true)) @ table + ridge * weights

    start = np.append(np.zeros(len(bounds)), math.log(is_true.mean()))
    fitted = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=[*bounds, (None, None)], options={"ftol": 1e-6}
    ).x
    weights = fitted[:-1] / spreads
    return weights, float(fitted[-1] - weights @ means)
