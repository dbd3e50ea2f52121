"""A site's defects and its round."""

from collections.abc import Iterator, Sequence

from thermovolt.records.visits import Defect
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Column, Table
from thermovolt.report.units import Units
from thermovolt.site.defects import list_defects
from thermovolt.site.rounds import not_yet_visited
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.recognition import open_site


def current_defects(site: SiteStore) -> list[Defect]:
    """Those that are not verified, and those that were verified in this round."""
    verified = site.defects.verified_since(site.visits.round_begun)
    return [defect for defect in list_defects(site) if defect.state != "verified" or defect.number in verified]


def state_badge(defect: Defect) -> Cell:
    if defect.is_overdue:
        return Cell("Overdue", wording.label(defect.state), tone="critical")
    return Cell(wording.label(defect.state), tone="good" if defect.state == "verified" else "neutral")


def _figures(defect: Defect, units: Units) -> str:
    qualifier = wording.bound(defect.difference_k) if defect.clipped else wording.ABOUT * defect.estimated
    figures = units.temperature(defect.max_c), units.difference(defect.difference_k, signed=True)
    return wording.listed(*(wording.qualified(qualifier, figure) for figure in figures))


def defect_table(defects: Sequence[Defect], units: Units) -> Table:
    titles = {"No.": 0.7, "Where": 3.6, "Severity": 1.8, "Last seen": 2.4, "State": 1.9, "Due": 1.7, "Work order": 1.8}
    rows = [
        [
            Cell(str(defect.number)),
            Cell(wording.plain(defect.asset or defect.view), wording.plain(wording.listed(defect.part, defect.bay))),
            Cell(wording.label(defect.severity), tone=defect.severity),
            Cell(str(defect.last_seen), _figures(defect, units)),
            state_badge(defect),
            Cell("" if defect.verified else str(defect.due)),
            Cell(wording.plain(defect.work_order or "")),
        ]
        for defect in defects
    ]
    return Table("", [Column(title, width) for title, width in titles.items()], rows)


def site_lines(store: Store) -> Iterator[str]:
    """For the end of a run."""
    with open_site(store) as site:
        if site:
            sure, doubtful = store.count_views()
            unverified = [defect for defect in list_defects(site) if defect.state != "verified"]
            overdue = sum(defect.is_overdue for defect in unverified)
            yield (
                f"Site: {wording.counted(sure, 'image')} recognised, {doubtful} to confirm in the review;"
                f" {wording.counted(len(not_yet_visited(site)), 'view')} not yet visited;"
                f" {wording.counted(len(unverified), 'open defect')}, {overdue} overdue."
            )
