"""Teaching a site from a survey."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from thermovolt.library.survey import PathName, open_survey
from thermovolt.pipeline import MeasureSettings
from thermovolt.records.corrections import ChooseView
from thermovolt.records.views import View
from thermovolt.report.pictures import render_pictures
from thermovolt.site.teaching import teach
from thermovolt.store.folder import locked
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.lessons import lessons_of
from thermovolt.survey.runner import Progress, run_survey
from thermovolt.survey.settings import Settings


def teach_site(site: PathName, survey: PathName, *, progress: Progress = lambda done, total: None) -> list[View]:
    """Teach a site, which may be new, the images of a reviewed survey. That survey becomes their first visit.

    >>> import thermovolt
    >>> _ = thermovolt.inspect_survey("card", "may")
    >>> [view.name for view in thermovolt.teach_site("north", "may")]
    ['hot', 'sound']
    """
    home, folder = Path(site), Path(survey)
    with Store(folder) as store:
        measuring = store.settings.find("measuring", MeasureSettings)

    def bring_up_to_date() -> None:
        settings = Settings(site=home)
        run_survey(
            [], folder, settings, render=render_pictures, workers=1, executor=ThreadPoolExecutor, progress=progress
        )

    with locked(folder), SiteStore(home, create=True) as opened:
        # What this site knows must be recognised, or it would be taught twice; what another knew must not count.
        if opened.views.names() or (measuring and measuring.site):
            bring_up_to_date()
        with Store(folder) as store, store.transaction():
            lessons = dict(lessons_of(store, opened))
            views = teach(opened, list(lessons.values()))
            for image, view in zip(lessons, views, strict=True):
                store.log.add([(image, ChooseView(view=view.name))], "")
        bring_up_to_date()
        with open_survey(folder) as reviewed:
            reviewed.write_reports()
    return views
