"""One standard applied to one set of figures."""

from dataclasses import dataclass

from thermovolt.grading.rules import Case, GradeName, Quantities, Rule, Standard, in_words, is_testable, passes
from thermovolt.messages import message
from thermovolt.records.inspection import Grade, Level

LEVEL_RANK: dict[Level, int] = {"none": 0, "minor": 1, "serious": 2, "critical": 3}
# Rounding first keeps 80.0 - 65.0 on the right side of a limit of 15, and the figures shown are those graded.
_DECIMALS = 2


def quantities(
    hot_c: float, reference_c: float | None, ambient_c: float | None, load_pct: float | None = None
) -> dict[str, float | None]:
    """The figures that rules test, as DL/T 664 defines them. δ is undefined unless the spot is above ambient."""
    difference_k = None if reference_c is None else round(hot_c - reference_c, _DECIMALS)
    rise_k = None if ambient_c is None else round(hot_c - ambient_c, _DECIMALS)
    delta_pct = None
    if difference_k is not None and rise_k is not None and rise_k > 0:
        delta_pct = round(100 * difference_k / rise_k, 1)
    figures = {"difference_k": difference_k, "rise_k": rise_k, "delta_pct": delta_pct, "load_pct": load_pct}
    return {"max_c": round(hot_c, _DECIMALS)} | figures


@dataclass(frozen=True)
class Ladder:
    """The rules of one standard that cover one suspect, worst grade first."""

    standard: Standard
    rungs: tuple[tuple[Rule, GradeName], ...]

    @classmethod
    def of(cls, standard: Standard, case: Case) -> "Ladder":
        rules = [rule for rule in standard.rules if rule.covers(case)]
        rungs = [(rule, grade) for grade in reversed(standard.grades) for rule in rules if rule.grade == grade.id]
        return cls(standard, tuple(sorted(rungs, key=lambda rung: -LEVEL_RANK[rung[1].severity])))

    def level(self, figures: Quantities) -> Level:
        return next((grade.severity for rule, grade in self.rungs if passes(rule.when, figures)), "none")

    def can_judge(self, figures: Quantities) -> bool:
        """False if every rule tests a figure that is unknown, which must not read as no fault."""
        return any(is_testable(rule.when, figures) for rule, _ in self.rungs)

    def grade(self, figures: Quantities) -> Grade:
        for rule, grade in self.rungs:
            if passes(rule.when, figures):
                return self._grade(
                    rule, grade.name, grade.severity, in_words(rule.when) or message("the pattern"), grade.action
                )
        mildest = next(rule for rule, grade in self.rungs if grade is self.rungs[-1][1])
        return self._grade(
            mildest, message("none"), "none", message("not reached: {rule}", rule=in_words(mildest.when)), ""
        )

    def action(self, level: Level) -> str | None:
        grades = (*(grade for _, grade in reversed(self.rungs)), *self.standard.grades)
        return next((grade.action for grade in grades if grade.severity == level), None)

    def _grade(self, rule: Rule, name: str, level: Level, words: str, action: str) -> Grade:
        return Grade(
            standard=self.standard.name,
            grade=name,
            level=level,
            rule=words,
            action=action,
            source=rule.source,
            trust=rule.trust,
        )
