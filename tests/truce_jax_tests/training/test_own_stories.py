"""`--config=story` on a user's own described series."""

import csv
import json
import shutil
import signal

import numpy as np
import pytest

from narrative.errors import InputError
from tests.trials import story_quality
from truce_jax import Captioner
from truce_jax.captioning import phases
from truce_jax.data import described
from truce_jax.storage import configs
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import loop, signals, story

# Every run here has the same shapes and schedule, so that one compiled step serves them all.
SMALL = {
    "data.series": "400",
    "data.validation_series": "16",
    "data.longest": "200",
    "train.batch_size": "8",
    "train.epochs": "12",
}
DAYS = np.datetime64("2021-01-01") + np.arange(1000)
LENGTHS = 24, 1000


def config_of(path, **more):
    return configs.load_config("story", SMALL | {"data.path": str(path)} | more)


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def through(random, count, places, heights):
    rows = (np.array(places) * (count - 1)).astype(int)
    values = np.interp(np.arange(count), [0, *rows, count - 1], heights)
    return (100 + 100 * values + random.normal(0, 0.2, count)).round(2), rows


def slowing(random, count):
    """A rise with a faint knee."""
    place = random.uniform(0.3, 0.7)
    lead = random.uniform(0.008, 0.014) * (1 if count < 48 else 3)  # Bins blur the faintest.
    return through(random, count, [place], [0, int(place * (count - 1)) / (count - 1) + lead, 1])


def peaking(random, count):
    """A peak, and a fall that clearly ends."""
    places = random.uniform(0.25, 0.4), random.uniform(0.6, 0.8)
    return through(random, count, places, [0, 1, *random.uniform(0.55, 0.7, 2)])


def described_by_habit(count):
    """This describer names each faint knee and each peak, but never the end of a fall."""
    random = np.random.default_rng(0)
    for length in LENGTHS * count:
        for make, text in (
            (slowing, "It rose from {} to {}, and then more slowly."),
            (peaking, "It climbed from {} to {}. It never got back there."),
        ):
            values, (row, *_) = make(random, length)
            dates = (f"{day.day} {day:%B %Y}" for day in DAYS[[0, row]].tolist())
            times = DAYS[:length].astype(str).tolist()
            yield {"times": times, "values": values.tolist(), "description": text.format(*dates)}


def share_told(captioner, make, length, which):
    random = np.random.default_rng(1)
    values, rows = zip(*(make(random, length) for _ in range(30)), strict=True)
    return np.mean(
        [
            any(abs(phase.start.row - own[which]) <= length / 20 for phase in told.phases)
            for told, own in zip(captioner.caption(np.array(values)), rows, strict=True)
        ]
    )


@pytest.fixture(scope="module")
def habit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habit")
    loop.train(config_of(write(folder / "mine.jsonl", described_by_habit(40))), folder / "run")
    return folder / "run"


@pytest.mark.parametrize("length", LENGTHS)
def test_a_describer_s_habit_carries_over_to_unseen_series(habit, length):
    taught = Captioner.load(habit)
    knees, ends = (
        share_told(taught, make, length, which) - share_told(Captioner.load(), make, length, which)
        for make, which in ((slowing, 0), (peaking, 1))
    )
    assert knees > 0 > ends and knees - ends >= 0.5
    assert share_told(taught, peaking, length, 0) >= 0.9


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    folder = tmp_path_factory.mktemp("few")
    loop.train(config_of(write(folder / "mine.jsonl", described_by_habit(1))), folder / "run")
    return folder


def test_a_few_series_do_not_undo_what_people_taught(few, shared_data):
    charts = described.read(shared_data / "stories" / "vistext.jsonl.gz")
    before, after = (
        story_quality.naming(Captioner.load(workdir), charts)["f1"].value
        for workdir in (None, few / "run")
    )
    assert after > before - 0.02


def stop_after(steps, monkeypatch):
    step, calls = story.StoryJob.step, []

    def step_then_stop(self, batch):
        calls.append(batch)
        if len(calls) == steps:
            signal.raise_signal(signal.SIGTERM)
        return step(self, batch)

    monkeypatch.setattr(story.StoryJob, "step", step_then_stop)


def test_a_run_resumes_exactly_without_its_file_or_its_start(few, tmp_path, monkeypatch):
    path, start = shutil.copy(few / "mine.jsonl", tmp_path), tmp_path / "start"
    start.mkdir()
    shutil.copy(phases.inference.BUNDLED, start)
    config, directory = config_of(path, **{"train.init_from": str(start)}), tmp_path / "run"
    stop_after(70, monkeypatch)
    with pytest.raises(signals.Stopped):
        loop.train(config, directory)
    shutil.rmtree(start)
    write(tmp_path / "mine.jsonl", described_by_habit(2))
    with pytest.raises(InputError, match=r"began on other data than .*mine\.jsonl"):
        loop.train(config, directory)
    assert loop.train(WorkDirectory(directory).any_config(), directory).finished
    np.testing.assert_equal(phases.load(directory), phases.load(few / "run"))


def sources_of(path):
    return story.sources(config_of(path, **{"data.series": "8"}))


def test_csv_teaches_what_json_lines_do_and_both_say_what_was_understood(tmp_path, capsys):
    rows = [row | {"split": "train"} for row in described_by_habit(1)]
    rows.append(rows[0] | {"description": "Nothing much."})
    with (tmp_path / "mine.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    found = sources_of(tmp_path / "mine.csv"), sources_of(write(tmp_path / "mine.jsonl", rows))
    np.testing.assert_equal(*found)
    assert list(found[0][1]) == ["planted"]
    counts = "series 5, held out 0, descriptions 5, with nothing understood 1, moments 8, moves 4."
    assert capsys.readouterr().err.count(counts) == 2


@pytest.mark.parametrize("number", range(8))
def test_a_lone_described_series_is_never_held_out(number, tmp_path):
    values = [number, 2, 3, 9, 3, 2, 1]
    rows = [{"values": values, "description": "It peaked at row 3."}, {"values": values[::-1]}]
    assert "described" in sources_of(write(tmp_path / "mine.jsonl", rows))[0]


def test_series_that_nobody_described_are_redrawn_with_a_warning(tmp_path, capsys):
    (tmp_path / "mine.csv").write_text("title,series\nload,1 2 3 9 3 2 1\n")
    assert list(sources_of(tmp_path / "mine.csv")[0]) == ["planted", "redrawn"]
    assert "warning: " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"values": [4, 4, 4, 4]}, "constant or held out"),
        ({"values": [1, 2, 9, 2, 1], "split": "test"}, "constant or held out"),
        ({"values": [1, 2, 9, 2, 1], "description": "It peaked in 2020."}, "names a moment"),
        ({"values": [1, "two", 3]}, "line 1: 'two'"),
    ],
)
def test_a_file_that_teaches_nothing_is_refused_and_claims_no_directory(row, message, tmp_path):
    with pytest.raises(InputError, match=f"mine.jsonl.*{message}"):
        loop.train(config_of(write(tmp_path / "mine.jsonl", [row])), tmp_path / "run")
    assert not WorkDirectory(tmp_path / "run").exists()


def test_validation_weighs_descriptions_as_training_does(habit):
    """Its 119 training series have their full weight, though only 41 are held out."""
    lines = map(json.loads, (habit / "metrics.jsonl").read_text().splitlines())
    last = [line for line in lines if "validation/loss" in line][-1]
    expected = last["validation/planted"] + 0.4 * last["validation/described"]
    assert last["validation/loss"] == pytest.approx(expected, rel=1e-4)
