import copy
import dataclasses
import datetime
import subprocess
import sys

import jax
import numpy as np
import pandas as pd
import pytest
from flax import nnx

from narrative.data.series import Series
from narrative.errors import InputError
from truce_jax import Captioner
from truce_jax.captioning import devices, repertoire
from truce_jax.configs import base
from truce_jax.data import shapes_curves
from truce_jax.model import kernel
from truce_jax.model.modules import Programs
from truce_jax.model.spec import ModelSpec
from truce_jax.series import scaling

PEAK = [3, 4, 4, 5, 9, 14, 8, 5, 4, 4, 3]


def claims_of(values, **options):
    captions = Captioner.load().caption(values, **options).captions
    return [(caption.pattern, caption.locate) for caption in captions]


@pytest.mark.parametrize(
    ("values", "first"),
    [
        ([1, 2, 3], ("increase", "throughout")),
        (-np.arange(100_000) * 1e-12 - 5, ("decrease", "throughout")),
        (PEAK, ("peak", "middle")),
        ([9, 9, 9, 9, 9, 9, 9, 9, 9, 7, 4, 1], ("decrease", "end")),
        (np.sin(np.arange(500) / 9), ("volatile", "throughout")),
        ([7] * 40, ("flat", "throughout")),
    ],
)
def test_the_first_caption_of_plain_shapes(values, first):
    assert claims_of(values)[0] == first


def test_the_middle_is_the_middle_in_time():
    days = np.concatenate([np.arange(0, 20, 0.25), np.arange(20, 101, 5)])
    values = np.exp(-(((days - 50) / 12) ** 2))
    times = [datetime.datetime(2024, 1, 1) + datetime.timedelta(day) for day in days]
    assert ("peak", "middle") in claims_of(values, times=times)
    assert ("peak", "middle") in claims_of(values[::-1], times=times[::-1])
    assert ("peak", "middle") not in claims_of(values)


@pytest.mark.parametrize("noise", [0.0, 1.0])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_one_point_spike_is_told_wherever_it_is(noise, sign):
    rows = np.linspace(0, 19_999, 25).astype(int)
    values = noise * np.random.default_rng(0).normal(size=(len(rows), 20_000))
    values[np.arange(len(rows)), rows] += sign * 30
    for row, description in zip(rows, Captioner.load().caption(values), strict=True):
        assert row in [p.row for caption in description.captions for p in caption.evidence]


def test_an_axis_makes_a_small_move_flat():
    values = np.linspace(50, 54, 60)
    assert claims_of(values) == [("increase", "throughout")]
    assert claims_of(values, axis=(0, 100)) == [("flat", "throughout")]


def test_the_programs_choose_and_the_check_only_refuses():
    bundled = Captioner.load().repertoire

    def believing(*wanted):
        calibration = np.zeros_like(bundled.calibration)
        calibration[-1] = [9 if program.claim in wanted else -9 for program in bundled.programs]
        return Captioner(
            repertoire.Repertoire(
                arrays=bundled.arrays, programs=bundled.programs, calibration=calibration
            )
        )

    assert believing().caption(np.arange(12)).captions == ()
    told = believing(("decrease", "end"), ("highest", "end")).caption(np.arange(12))
    assert [caption.text for caption in told.captions] == ["is highest at the end"]


@pytest.mark.parametrize("length", [5, 12, 70])
def test_bulk_agrees_with_one_by_one_on_an_uneven_batch_with_gaps(length):
    assert jax.local_device_count() > 1
    values = shapes_curves.curves(201, length, np.random.default_rng(length))
    values[3, 1] = values[7] = np.nan
    captioner = Captioner.load()
    best, truths = captioner.best(values), captioner.truths(values)
    firsts = [told.captions for told in captioner.caption(values, top=1, detail="brief")]
    assert best.text.tolist() == [first[0].text if first else "" for first in firsts]
    expected = [first[0].truth if first else 0 for first in firsts]
    np.testing.assert_allclose(best.truth, expected, atol=1e-4)
    said = best.program >= 0
    np.testing.assert_allclose(truths[said, best.program[said]], best.truth[said])
    assert not truths[7].any() and len(set(best.text)) > 10


def test_series_with_unlike_times_have_the_captions_that_each_has_alone():
    values = np.random.default_rng(0).normal(size=(8, 40)).cumsum(1)
    values[-1, :5] = np.nan
    days = np.arange(40) * np.timedelta64(1, "D")
    start = np.datetime64("2020-01-01", "us")
    times = [None, start + days, start + 7 * days, start + days * np.arange(40)] * 2
    series = [Series(name=str(n), values=values[n], times=own) for n, own in enumerate(times)]
    captioner = Captioner.load()
    for together, one in zip(captioner.caption(series), series, strict=True):
        alone = captioner.caption(one).captions
        assert alone
        assert [(c.text, c.evidence) for c in together.captions] == [
            (c.text, c.evidence) for c in alone
        ]


def test_many_series_are_split_over_the_devices_and_judged_as_a_few_are():
    bundled, rng = Captioner.load().repertoire, np.random.default_rng(0)
    reductions = repertoire.reduced(scaling.to_axis(shapes_curves.curves(2000, 30, rng)))
    ((truth, _),) = devices.in_blocks(bundled.judge, reductions)
    assert len({shard.index[0].start for shard in truth.addressable_shards}) == jax.device_count()
    few, many = bundled.assess(reductions[:, :300]), bundled.assess(reductions)
    for ours, theirs in zip(few, many, strict=True):
        np.testing.assert_allclose(ours, theirs[:300], atol=1e-3)


def test_blocks_in_threads_keep_their_order(monkeypatch):
    values = shapes_curves.curves(100, 12, np.random.default_rng(0))
    expected = Captioner.load().best(values).program
    monkeypatch.setattr("truce_jax.captioning.captioner._FOR_CAPTIONS", (7, 1000))
    assert (Captioner.load().best(values).program == expected).all()
    values[93, 4] = np.inf
    with pytest.raises(InputError, match=r"values\[93, 4\]"):
        Captioner.load().best(values)


@pytest.mark.parametrize(("channels", "width"), [((), 3), ((8,), 5), ((4, 3), 2)])
def test_the_kernel_is_the_same_in_numpy_and_in_jax(channels, width):
    spec = ModelSpec.from_config(base.rich_config().model)
    spec = dataclasses.replace(spec, pattern_channels=channels, pattern_width=width)
    rng = np.random.default_rng(0)
    arrays = Programs(spec, nnx.Rngs(0)).arrays()
    for name in [name for name in arrays if "bias" in name]:
        arrays[name] = rng.normal(size=arrays[name].shape).astype(np.float32)
    series = rng.uniform(0, 100, (7, 12)).astype(np.float32)
    on_host = {name: np.asarray(array) for name, array in arrays.items()}
    for lengths in (None, np.arange(6, 13)):
        expected = kernel.score(arrays, series, lengths)
        for found, wanted in zip(kernel.score(on_host, series, lengths), expected, strict=True):
            assert isinstance(found, np.ndarray) and found.dtype == np.float32
            np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_a_captioner_that_has_been_used_can_be_copied():
    captioner, series = Captioner.load(), [1, 2, 9, 3, 1]
    said = captioner.caption(series).summary
    assert copy.deepcopy(captioner).caption(series).summary == said


def test_a_new_length_compiles_nothing(caplog):
    captioner = Captioner.load()
    captioner.caption(np.arange(20))
    with jax.log_compiles():
        captioner.caption([np.arange(length) for length in range(3, 40)])
        assert "Compiling" not in caplog.text
        jax.jit(lambda: 0)()
        assert "Compiling" in caplog.text


def test_windows_cover_the_series_and_keep_its_row_numbers():
    values = np.concatenate([np.arange(20), np.arange(22)[::-1]])
    rise, fall = Captioner.load().caption(values, window=20)
    assert [point.time for point in rise.captions[0].evidence] == [0, 19]
    assert [point.time for point in fall.captions[0].evidence] == [20, 41]
    assert fall.captions[0].text == "decreases throughout"


def test_pandas_polars_masks_and_none():
    import polars as pl

    captioner = Captioner.load()
    dated = pd.Series(PEAK, pd.date_range("2024-03-01", periods=11), name="Sales")
    assert captioner.caption(dated).captions[0].evidence[1][:2] == ("2024-03-06", 14)
    frame = pl.DataFrame({"up": [1.5, 2.5, 4.0, 7.0], "down": [9.0, 7.0, 4.5, 1.0]})
    assert [description.name for description in captioner.caption(frame)] == ["up", "down"]
    for gapped in (np.ma.masked_equal([1, 2, 999, 4, 5], 999), [1, 2, None, 4, 5]):
        assert claims_of(gapped) == [("increase", "throughout")]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, np.inf, 3], {}, r"values\[1\] is infinite"),
        (np.zeros((2, 2, 2)), {}, "shape"),
        (np.array([1j, 2, 3]), {}, "real numbers"),
        (PEAK, {"top": 0}, "top is 0"),
        (PEAK, {"window": 2}, "at least 3"),
        (PEAK, {"lang": "de"}, "no language"),
        (PEAK, {"times": [1, 2]}, "one time for each"),
        ([PEAK, PEAK], {"name": "x"}, "one name"),
    ],
)
def test_bad_arguments(values, options, message):
    with pytest.raises(InputError, match=message):
        Captioner.load().caption(values, **options)


def test_the_package_loads_jax_late_and_captioning_needs_nothing_heavier():
    script = (
        "import sys, truce_jax; assert 'jax' not in sys.modules;"
        "truce_jax.Captioner.load().caption([1, 2, 3]);"
        "heavy = {'flax', 'orbax', 'nltk', 'matplotlib', 'truce_jax.evaluation'};"
        "assert not heavy & set(sys.modules), heavy & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
