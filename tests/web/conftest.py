import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.formats import build
from tests.survey.cards import save, survey
from tests.web.pages import PATIENCE_MS, showing, shows
from tests.web.servers import client_for


@pytest.fixture(scope="session")
def inspected(tmp_path_factory):
    root = tmp_path_factory.mktemp("inspected")
    save(root / "card" / "a_hot.jpg", fault_k=45)
    save(root / "card" / "b_hotter.jpg", fault_k=120, second=60)
    save(root / "card" / "c_sound.jpg", second=120)
    (root / "card" / "b_hotter.visible.jpg").write_bytes(build.photo())
    survey([root / "card"], root / "out")
    return root


@pytest.fixture
def card(inspected):
    return inspected / "card"


@pytest.fixture
def folder(inspected, tmp_path):
    """A survey of one serious, one critical and one sound image, which a test may change."""
    return shutil.copytree(inspected / "out", tmp_path / "survey")


@pytest.fixture
def client(folder):
    with client_for(folder) as client:
        yield client


@pytest.fixture(scope="module")
def shared_client(inspected):
    """For tests that change nothing."""
    return client_for(inspected / "out")


@pytest.fixture(scope="module")
def tab():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=["--disable-gpu"]) as browser,
    ):
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


@pytest.fixture
def page(tab, folder):
    with showing(tab, folder):
        shows(tab, "b_hotter.jpg")
        yield tab
