import pytest

from harness import MODEL
from margent_daemon.search.embeddings.similarity import nearness


def test_counterparts_of_every_word_beat_one_word_repeated():
    texts = ["Price, price and price.", "An automobile has a cost.", "carPrice", "", "the 42"]
    repeated, reworded, same, *wordless = nearness(
        MODEL._replace(is_static=True).read(), {"car": 1, "price": 1}, texts
    )
    assert repeated < reworded
    assert same == pytest.approx(1)
    assert wordless == [0, 0]
