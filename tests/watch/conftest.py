import pytest

from tests.watch.site import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
