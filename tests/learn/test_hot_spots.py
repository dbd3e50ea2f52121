import numpy as np
import pytest

from thermovolt.heating.ranker import shipped_ranker
from thermovolt.heating.signs import AGAINST, Signs
from thermovolt.learn.hot_spots import FLAGGED_SHARE, Bag, fit_weights


def test_fitting_finds_the_telling_sign_and_refuses_one_that_is_unphysical():
    random = np.random.default_rng(0)
    bags = [Bag(random.normal(size=(3, len(Signs._fields))), hot=index < 60) for index in range(300)]
    for bag in bags[:60]:
        bag.signs[1, [Signs._fields.index("rise"), Signs._fields.index("reaches_bottom")]] += 5

    weights = fit_weights(bags)

    flagged = [max(weights.margin(Signs(*row)) for row in bag.signs) >= 0 for bag in bags]
    assert max(weights.by_sign, key=weights.by_sign.get) == "rise"
    assert "reaches_bottom" not in weights.by_sign
    assert np.mean(flagged[:60]) > 0.95
    assert np.mean(flagged[60:]) == pytest.approx(FLAGGED_SHARE, abs=0.01)


def test_every_shipped_weight_points_the_physical_way():
    ranker = shipped_ranker()
    for weights in (ranker.with_kinds, ranker.without_kinds):
        assert set(weights.by_sign) <= set(Signs._fields)
        assert all((weight < 0) == (name in AGAINST) for name, weight in weights.by_sign.items())
