import pytest

from tests.survey.watch.site import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
