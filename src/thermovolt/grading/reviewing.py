"""A reviewer's say on one suspect, laid over the software's."""

from dataclasses import dataclass

from thermovolt.grading.finding import SETTLE, Grader
from thermovolt.messages import message
from thermovolt.records.corrections import Decide, FindingCorrection, MoveReference
from thermovolt.records.inspection import Comparison, Finding, Review, Severity
from thermovolt.records.measurement import Reference, Suspect

_NOT_FOUND_AGAIN = message(
    "The software no longer finds this; it is kept, at its place, because the reviewer upheld it."
)


@dataclass
class Reviewing:
    is_added: bool = False
    note: str = ""
    decision: Decide | None = None
    reference: Reference | None = None
    lost: Suspect | None = None
    """The suspect, if the software no longer finds it."""

    def take(self, correction: FindingCorrection) -> None:
        if isinstance(correction, MoveReference):
            self.reference = correction.reading
            return
        if correction.note is not None:
            self.note = correction.note
        if isinstance(correction, Decide):
            self.decision = correction

    @property
    def is_upheld(self) -> bool:
        """Work on a finding keeps it in the list until the reviewer dismisses it."""
        return self.decision.decision != "dismissed" if self.decision else bool(self.reference or self.note)

    def finding(self, suspect: Suspect, grader: Grader) -> Finding | None:
        """None if the standard clears the suspect and the reviewer has not upheld it."""
        finding = None if self.is_added else grader.grade(suspect)
        software_severity = finding.severity if finding and not self.lost else None
        if not (finding or self.is_added or self.is_upheld):
            return None
        update: dict[str, object] = {}
        if self.reference:
            finding = grader.grade(suspect.model_copy(update={"reference": self.reference}), confirmed=True)
            if not self.is_added:
                update["before_move"] = Comparison(reference=suspect.reference, severity=software_severity)
        finding = finding or grader.grade(suspect, confirmed=True)
        if finding is None:
            return None
        if self.lost:
            update["notes"] = (*finding.notes, _NOT_FOUND_AGAIN)
        if self.decision and (severity := self.decision.severity):
            action = grader.action_for(severity, finding) or finding.retake or SETTLE
            update |= {"severity": severity, "severity_range": None, "question": None, "action": action}
        review = self._review(software_severity)
        return finding.model_copy(update=update | {"review": review, "undecided_note": "" if review else self.note})

    def _review(self, software_severity: Severity | None) -> Review | None:
        if self.decision:
            return Review(decision=self.decision.decision, software_severity=software_severity, note=self.note)
        return Review(decision="added", software_severity=None, note=self.note) if self.is_added else None
