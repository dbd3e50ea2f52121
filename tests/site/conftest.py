import pytest

from tests.site.yard import Yard


@pytest.fixture
def yard(tmp_path):
    return Yard(tmp_path)
