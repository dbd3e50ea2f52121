import inspect
import re
from pathlib import Path

import pytest
import typer

import thermovolt
from thermovolt.cli.main import app

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md"), *ROOT.glob("src/*/weights/*/README.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """The file and anchor of each link within the project."""
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(command, words=()):
    yield words, command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*words, name))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    named = re.findall(r"`(docs/[\w.-]+)`", prose(page))
    assert broken + [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    assert set(DOCS.glob("*.md")) - {target for target, _ in links(ROOT / "README.md")} == set()


def test_every_command_is_listed():
    page = prose(DOCS / "commands.md")
    listed = {*re.findall(r"`(\w+)`", page), *"-".join(anchors(DOCS / "commands.md")).split("-")}
    assert set(typer.main.get_command(app).commands) - listed == set()


def test_the_examples_use_commands_and_options_that_exist():
    known = dict(commands(typer.main.get_command(app)))
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES if page.name != "CHANGELOG.md")
    examples = re.findall(r"(?:^ *|`)thermovolt ([a-z][^`#\n]*)", text.replace("\\\n", " "), re.MULTILINE)
    wrong = []
    for example in (example for example in examples if "--" in example):
        words = tuple(example.split())
        command = known.get(words[:2]) or known.get(words[:1])
        options = {name for each in getattr(command, "params", ()) for name in (*each.opts, *each.secondary_opts)}
        wrong += [(example, word) for word in words if word.startswith("--") and word not in {*options, "--help"}]
    assert len(examples) > 30
    assert wrong == []


def test_the_library_reference_is_complete():
    given = "Settings Context ReadOptions SceneParameters PictureOptions ReportOptions SurveyDetails"
    public = [getattr(thermovolt, name) for name in thermovolt.__all__]
    methods = {name: method for name, method in vars(thermovolt.Survey).items() if not name.startswith("_")}
    functions = [*filter(inspect.isfunction, public), *methods.values()]
    names = {
        *thermovolt.__all__,
        *methods,
        *(field for name in given.split() for field in getattr(thermovolt, name).model_fields),
        *(parameter for function in functions for parameter in inspect.signature(function).parameters),
    }
    quoted = " ".join(re.findall(r"`([^`]+)`", prose(DOCS / "library.md")))
    assert names - {"self"} - set(re.findall(r"\w+", quoted)) == set()
