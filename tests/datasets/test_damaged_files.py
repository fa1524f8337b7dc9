import random

import pytest

from platform_plugins.errors import InputError
from tests.datasets.test_arff import UNTIDY
from tests.datasets.test_csv_as_people_save_it import CLEAN

PIECES = [*"{}'\"\\%?,;\t\n @0.", "", "\ufeff", "\xa0", "1e999", "9" * 25, "True", "NA"]


@pytest.mark.parametrize(
    ("name", "content"), [("t.arff", UNTIDY), ("t.csv", CLEAN)], ids=["arff", "csv"]
)
def test_a_damaged_file_gives_a_sound_data_set_or_a_message(catalogue, name, content):
    rng = random.Random(0)
    refusals = []
    for _ in range(300):
        damaged = list(content)
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(len(damaged))] = rng.choice(PIECES)
        try:
            dataset = catalogue({name: "".join(damaged)}).load(name)
        except InputError as error:
            refusals.append(str(error))
            continue
        states = dataset.states()
        assert set(dataset.y) == set(states[dataset.class_name])
        for feature, values in zip(dataset.features, dataset.X, strict=True):
            assert not states[feature] or set(values[values == values]) == set(states[feature])
    assert 30 < len(refusals) < 270
    assert all(name in refusal for refusal in refusals)
