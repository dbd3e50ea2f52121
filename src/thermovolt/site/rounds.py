"""Which views a round has yet to visit."""

from datetime import datetime

from thermovolt.records.views import View
from thermovolt.store.site import SiteStore


def not_yet_visited(site: SiteStore) -> list[tuple[View, datetime | None]]:
    """In the order of teaching, each with when an image of it was last inspected."""
    begun, last = site.visits.round_begun, site.visits.last_inspected()
    views = ((view, last.get(view.id)) for view in site.views.taught())
    return [(view, inspected) for view, inspected in views if not (inspected and begun and inspected >= begun)]
