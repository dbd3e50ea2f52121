"""`thermovolt demo`: a simulated survey, inspected like any other."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.cli.app import app
from thermovolt.cli.commands.report import LanguageOption, language_choice
from thermovolt.cli.survey_options import keep_to_one_thread
from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from thermovolt.languages import LanguageCode
    from thermovolt.report.options import ReportOptions, SurveyDetails

_SITE_FOLDER, _FIRST_FOLDER = "simulated-site", "simulated-first-visit"


@app.command()
def demo(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the images and reports go.")] = Path("demo"),
    language: LanguageOption = None,
) -> None:
    """Render and inspect two simulated visits with planted faults."""
    keep_to_one_thread()
    from thermovolt.cli.terminal import inspect_and_show
    from thermovolt.records.terms import PATTERNS
    from thermovolt.report.options import ReportOptions, remember, remembered
    from thermovolt.simulate.survey import IMAGES_FOLDER, SHEET_FILE, SHOTS, image_name, write_survey
    from thermovolt.store.folder import locked
    from thermovolt.store.store import Store
    from thermovolt.survey.settings import Settings

    if _holds_users_work(out, IMAGES_FOLDER, SHEET_FILE):
        raise InputError(f"{out} holds a real survey, which the demo would replace; choose another --out")
    code = language_choice(language)
    write_survey(out)
    with locked(out), Store(out, create=True) as store:
        choices = ReportOptions(language=code, details=_details(code or remembered(store).language))
        remember(store, choices)  # Now, so that an interrupted demo is known for one.
    _visit_first(out / _FIRST_FOLDER, out / _SITE_FOLDER, choices)
    typer.echo(
        f"Rendered {len(SHOTS)} simulated images of a second visit into {out / IMAGES_FOLDER}, with planted faults:"
    )
    for index, shot in enumerate(SHOTS):
        if shot.fault:
            typer.echo(f"  {image_name(index)}  {shot.asset}: {PATTERNS[shot.fault.pattern]}, {shot.fault.size_k:g} K")
    typer.echo()
    report = choices.model_copy(update={"pdf": True, "xlsx": True, "docx": True})
    inspect_and_show(
        [out / IMAGES_FOLDER], out, Settings(context=out / SHEET_FILE, site=out / _SITE_FOLDER), report, replace=True
    )
    typer.echo(f"Open {out / 'report.html'} in a browser, or review it with `thermovolt serve`.")


def _details(code: "LanguageCode") -> "SurveyDetails":
    from thermovolt.languages import Language
    from thermovolt.messages import message
    from thermovolt.report.options import SurveyDetails

    say = Language(code).say
    remarks = message(
        "Every image in this report is simulated, and its faults were planted. No real equipment is shown."
    )
    return SurveyDetails(site=say(message("Simulated substation")), remarks=say(remarks))


def _visit_first(folder: Path, site: Path, report: "ReportOptions") -> None:
    """Inspect a few assets, teach them to the site, and order the work."""
    from thermovolt.library.site import teach_site
    from thermovolt.library.survey import inspect_survey
    from thermovolt.simulate.survey import FIRST_VISIT, IMAGES_FOLDER, SHEET_FILE, write_survey
    from thermovolt.site.defects import handle, list_defects
    from thermovolt.store.site import SiteStore
    from thermovolt.survey.settings import Settings

    write_survey(folder, FIRST_VISIT)
    inspect_survey(folder / IMAGES_FOLDER, folder, Settings(context=folder / SHEET_FILE), report=report, replace=True)
    teach_site(site, folder)
    with SiteStore(site) as store:
        defects = [defect for defect in list_defects(store) if defect.first_seen == FIRST_VISIT.begun.date()]
        for defect in defects:
            handle(store, defect.number, work_order=f"SIM-{defect.number:03}")
    typer.echo(f"A first simulated visit taught {len(FIRST_VISIT.shots)} views to {site}; {len(defects)} had defects.")


def _holds_users_work(out: Path, *names: str) -> bool:
    from thermovolt.languages import LANGUAGE_NAMES
    from thermovolt.report.options import remembered
    from thermovolt.store.folder import STORE_FILE
    from thermovolt.store.store import Store

    if not (out / STORE_FILE).exists():
        return False  # Its own files have names that say "simulated".
    if not all((out / name).exists() for name in names):
        return True
    with Store(out, snapshot=True) as store:
        return remembered(store).details.site not in [_details(code).site for code in LANGUAGE_NAMES]
