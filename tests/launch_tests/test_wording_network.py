import itertools

import numpy as np
import pytest

from launch.measure import wording_network as network
from narrative.data.series import Series
from tests.trials.checked_sentences import Row


def test_the_chances_of_a_sentence_are_sums_over_all_its_readings():
    rng = np.random.default_rng(0)
    q = rng.dirichlet(np.ones(5), 3)
    given = np.array([rng.permutation(5) % network.ABSENT for _ in range(3)])
    false = true = 0.0
    for reading in itertools.product(range(5), repeat=3):
        chance, found = q[range(3), reading].prod(), set(given[range(3), reading].tolist())
        false += chance * (network.FALSE in found)
        true += chance * (found - {network.SILENT} == {network.TRUE})
    assert min(false, true) > 0
    assert np.asarray(network.masses(q, given)).tolist() == pytest.approx([false, true], abs=1e-6)


def test_each_program_is_run_on_each_clause():
    times = np.array(["2018", "2019", "2020"], "M8[us]")
    series = Series(name="Sales", values=np.array([4.0, 9, 6]), times=times, resolution="year")
    row = Row("test", 0, series, "Sales rose to 9 in 2019, then fell in 2020.", True)
    (words,), (given,) = network.prepared([row])
    assert list(words[0, :6]) == ["<name>", "rose", "to", "<figure00>", "in", "<time00>"]
    rise, fall = (network.PROGRAMS.index((kind, "", "time=0", "")) for kind in ("rise", "fall"))
    assert given[:2, [rise, fall]].tolist() == [
        [network.TRUE, network.FALSE],
        [network.FALSE, network.TRUE],
    ]
