from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """Other people's camera files and labelled frames, which are kept beside the checkout and never in it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real camera files are not beside this checkout")
    return folder


@pytest.fixture
def card(tmp_path):
    """A folder with one hot joint and one healthy image."""
    from tests.survey.cards import save  # Slow to import, and most tests need no card.

    save(tmp_path / "card" / "bay1" / "hot.jpg", fault_k=45)
    save(tmp_path / "card" / "bay2" / "sound.jpg", second=60)
    return tmp_path / "card"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
