"""A site's views, ready to be searched. A process keeps what is slow to make until something else is taught."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from thermovolt.site.choosing import in_words
from thermovolt.site.matching.fitting import Pattern
from thermovolt.site.matching.search import Gallery, Signatures, stored_pattern
from thermovolt.store.site import SiteStore


@dataclass
class _Taught:
    signatures: Signatures | None = None
    names: dict[str, int] = field(default_factory=dict)


@lru_cache(maxsize=2)
def _kept(folder: Path, revision: str) -> _Taught:
    return _Taught()


def taught_gallery(site: SiteStore) -> tuple[Gallery, dict[str, int]]:
    """And the views by the words of their names."""
    taught = _kept(site.folder, site.views.revision)
    if taught.signatures is None:
        taught.names = {in_words(name): view for name, view in site.views.names().items()}
        taught.signatures = Signatures(site.views.signatures(taught=True))
    return _gallery(site, taught.signatures), taught.names


def noted_gallery(site: SiteStore) -> Gallery:
    """Of the views that the site keeps only for their defects."""
    return _gallery(site, Signatures(site.views.signatures(taught=False)))


def pattern_of(site: SiteStore, number: int) -> Pattern:
    view = site.views.get(number)
    return stored_pattern(site.views.sketch(number), view.size, tuple(part.outline for part in view.parts))


def _gallery(site: SiteStore, signatures: Signatures) -> Gallery:
    return Gallery(signatures, site.views.rough, lambda number: pattern_of(site, number))
