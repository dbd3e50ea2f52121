import pytest

from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.networks import DESCRIPTION_FILE, describe
from thermovolt.records.errors import InputError


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ('{"format": 2, "task": "segmenter", "settings": {}}', "format cannot be 2: it must be 1"),
        ('{"task": "segmenter"}', "settings: it must be given"),
        ('{"task": "segm', r"it must be JSON \(.*\)"),
        ('{"task": "segmenter", "settings": {"wings": 2}}', "'wings' is not a known name; check its spelling"),
    ],
)
def test_a_faulty_description_is_explained_in_one_plain_line(tmp_path, text, ending):
    (tmp_path / DESCRIPTION_FILE).write_text(text)
    with pytest.raises(InputError, match=rf"\A[^\n]*: {ending}\Z"):
        describe(tmp_path).settings_as(SegmenterSettings)
