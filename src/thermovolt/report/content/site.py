"""A site's defects and its round."""

from collections.abc import Iterator, Sequence

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.records import terms
from thermovolt.records.visits import Defect
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Table, columns
from thermovolt.site.defects import list_defects
from thermovolt.site.rounds import not_yet_visited
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.recognition import open_site


def current_defects(site: SiteStore) -> list[Defect]:
    return current_among(list_defects(site), site)


def current_among(defects: Sequence[Defect], site: SiteStore) -> list[Defect]:
    """Those that are not verified, and those that were verified in this round."""
    verified = site.defects.verified_since(site.visits.round_begun)
    return [defect for defect in defects if defect.state != "verified" or defect.number in verified]


def state_badge(defect: Defect, language: Language) -> Cell:
    state = wording.title(terms.DEFECT_STATES[defect.state], language)
    if defect.is_overdue:
        return Cell(language.say(message("Overdue")), state, tone="critical")
    return Cell(state, tone="good" if defect.state == "verified" else "neutral")


def qualifier_of(defect: Defect) -> str:
    return wording.bound(defect.difference_k) if defect.clipped else wording.ABOUT * defect.estimated


def _figures(defect: Defect, language: Language) -> str:
    figures = language.temperature(defect.max_c), language.difference(defect.difference_k, signed=True)
    return wording.listed(*(wording.qualified(qualifier_of(defect), figure) for figure in figures))


def _whereabouts(defect: Defect, language: Language) -> str:
    return wording.listed(wording.name(defect.part, language), wording.phase(defect.phase, language), defect.bay)


def defect_table(defects: Sequence[Defect], language: Language) -> Table:
    widths = {
        message("Defect"): 1.0,
        message("Where"): 3.2,
        message("Severity"): 2.0,
        message("Last seen"): 2.3,
        message("State"): 1.9,
        message("By when"): 1.9,
        message("Work order"): 1.6,
    }
    rows = [
        [
            Cell(str(defect.number)),
            Cell(wording.plain(defect.asset or defect.view), wording.plain(_whereabouts(defect, language))),
            Cell(wording.title(terms.SEVERITIES[defect.severity], language), tone=defect.severity),
            Cell(language.moment(defect.last_seen), _figures(defect, language)),
            state_badge(defect, language),
            Cell("" if defect.verified else language.moment(defect.due)),
            Cell(wording.plain(defect.work_order or "")),
        ]
        for defect in defects
    ]
    return Table("", columns(language, widths), rows)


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
