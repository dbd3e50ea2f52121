import pytest

from tests.survey.cards import save


@pytest.fixture
def card(tmp_path):
    """A folder with one hot joint and one healthy image."""
    save(tmp_path / "card" / "bay1" / "hot.jpg", fault_k=45)
    save(tmp_path / "card" / "bay2" / "sound.jpg", second=60)
    return tmp_path / "card"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
