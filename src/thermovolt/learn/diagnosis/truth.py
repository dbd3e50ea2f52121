"""The faults that a COCO file lists for each image, and findings scored against them."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from thermovolt.learn.labels.parsing import Fields, blaming, portable
from thermovolt.records.inspection import Inspection
from thermovolt.records.measurement import Heating

_REACH_SHARE = 1 / 32
"""Of the image's longer side: a finding this near to a fault has found it, and one twice as far is not false."""


class LabelledReference(Fields):
    celsius: float


class LabelledFault(Fields):
    x: float
    y: float
    max_c: float | None = None
    heating: Heating
    sure: bool = True
    """A doubtful fault counts neither way."""
    reference: LabelledReference | None = None

    def distance_px(self, x: float, y: float) -> float:
        return math.hypot(x - self.x, y - self.y)


class Truth(Fields):
    file_name: str
    width: int
    height: int
    taken: str = ""
    group: str = ""
    split: str = "train"
    scene: str | None = None
    faults: tuple[LabelledFault, ...] = ()
    hot_spots_xyxy: tuple[tuple[float, float, float, float], ...] = ()
    """Boxes that count neither way."""

    @property
    def day(self) -> str:
        """Images of one survey day, or of one group, are alike, and so belong to one fold."""
        return self.group or self.taken[:10] or self.file_name

    @property
    def reach_px(self) -> float:
        return _REACH_SHARE * max(self.width, self.height)

    @property
    def is_clean(self) -> bool:
        return not self.faults and not self.hot_spots_xyxy and self.scene != "no_equipment"

    def excuses(self, x: float, y: float) -> bool:
        """Whether a finding at a point would not be false."""
        is_boxed = any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in self.hot_spots_xyxy)
        return is_boxed or any(fault.distance_px(x, y) <= 2 * self.reach_px for fault in self.faults)


def read_truth(labels: Path) -> dict[Path, Truth]:
    """By file, the images that have a list of `faults`, even an empty one, and are fit to be judged."""
    with blaming(labels, "COCO"):
        images = [
            Truth.model_validate(image) for image in json.loads(labels.read_bytes())["images"] if "faults" in image
        ]
    return {labels.parent / portable(image.file_name): image for image in images if image.scene != "unusable"}


def score_findings(results: Iterable[tuple[Truth, Inspection]]) -> dict[str, tuple[float, int]]:
    """Each figure as a mean, mostly a share, and the number of cases that it is the mean of."""
    cases: dict[str, list[int]] = defaultdict(list)
    for truth, image in results:
        sure = [fault for fault in truth.faults if fault.sure]
        for fault in sure:
            near = [found for found in image.findings if fault.distance_px(found.x, found.y) <= truth.reach_px]
            cases[f"{fault.heating}_faults_found"].append(bool(near))
            if not near:
                continue
            found = near[min(range(len(near)), key=[fault.distance_px(one.x, one.y) for one in near].__getitem__)]
            cases["heating_named_right"].append(found.heating == fault.heating)
            if fault.heating == "current" and fault.reference and fault.max_c is not None:
                error_k = math.inf if found.reference_c is None else abs(found.reference_c - fault.reference.celsius)
                cases["references_right"].append(error_k <= max(3, (fault.max_c - fault.reference.celsius) / 4))
        is_false = [not truth.excuses(found.x, found.y) for found in image.findings]
        cases["findings_false"] += is_false
        cases["false_findings_an_image"].append(sum(is_false))
        if sure:
            cases["faulty_frames_called_healthy"].append(image.verdict == "healthy")
        elif truth.is_clean:
            cases["clean_frames_flagged"].append(bool(image.findings))
            cases["clean_frames_called_healthy"].append(image.verdict == "healthy")
    return {name: (sum(tally) / len(tally), len(tally)) for name, tally in sorted(cases.items()) if tally}
