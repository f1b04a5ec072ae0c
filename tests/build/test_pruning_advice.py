import pytest

import lmdb_sql


@pytest.mark.parametrize(("order", "example"), [(1, "0"), (2, "0,1"), (3, "0,0,1")])
def test_a_refusal_offers_thresholds_that_suit_the_order(store, order, example):
    store.import_texts(["sow the beans"] * 2)
    with pytest.raises(lmdb_sql.UsageError, match=rf"order {order}, .* {example}\.$"):
        store.train(order=order, prune=[0] * order + [1])
    assert store.train(order=order, prune=example).order == order
