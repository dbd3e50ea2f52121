import shutil

import pytest

from tests.formats import build
from tests.survey.cards import save, survey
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
