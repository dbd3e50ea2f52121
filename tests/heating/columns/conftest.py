import pytest

from thermovolt.heating.columns.examiner import ColumnExaminer


@pytest.fixture(scope="session")
def examiner():
    return ColumnExaminer()
