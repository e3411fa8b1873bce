"""Reads each English sentence as a person would, and checks it against the raw points."""

import collections
import datetime
import re

import numpy as np
import pytest

from launch import planted_anomalies
from narrative.reading import read_series
from tests.truce_jax_tests.captioning.metrics.made_up import series
from truce_jax.captioning.metrics import narrate_metrics

N = r"(-?[\d,]*\d(?:\.\d+)?)"
T = r"((?:[\d:]+ [AP]M|noon|midnight)(?: on \w+ \d+ \w+)?)"


class Reader:
    def __init__(self, metric, story):
        known = ~np.isnan(metric.values)
        self.times, self.values, self.date = metric.times[known], metric.values[known], story.date
        self.peers = story.account.peers - np.datetime64(story.date).astype(int)

    def time(self, words):
        clock, _, day = {"noon": "12 PM", "midnight": "12 AM"}.get(words, words).partition(" on ")
        date = datetime.datetime.strptime(f"{day} {self.date.year}", "%A %d %B %Y") if day else None
        time = datetime.datetime.strptime(clock, "%I:%M %p" if ":" in clock else "%I %p").time()
        return np.datetime64(datetime.datetime.combine(date or self.date, time))

    def between(self, start, end):
        return self.values[(self.times >= start) & (self.times < end)]

    def span(self, sentence):
        midnight = np.datetime64(self.date, "us")
        if not (match := re.match(f"From {T} to {T},", sentence)):
            return midnight, midnight + np.timedelta64(1, "D")
        start, end = map(self.time, match.groups())
        return start, end + np.timedelta64(int(end == midnight), "D")

    def check(self, sentence):
        """Gives the kind of sentence, and fails on any that it cannot read."""
        start, end = self.span(sentence)
        own = self.between(start, end)
        if match := re.fullmatch(rf"No value was recorded between {T} and {T}\.", sentence):
            first, last = map(self.time, match.groups())
            assert np.diff(np.searchsorted(self.times, [first, last])) == 1
            assert first in self.times and last in self.times
            return "gap"
        if match := re.search(f"stayed unchanged at {N}", sentence):
            (value,) = {*own, *self.values[self.times == end]}
            assert len(own) > 4 and quotes(match[1], value)
            return "stuck"
        if match := re.match(f"At {T}, .* (spiked to|dropped to|high, at|low, at) {N}", sentence):
            (value,) = self.values[self.times == self.time(match[1])]
            assert quotes(match[3], value)
            others = [number(one) for one in re.findall(N, sentence[match.end() :])]
            up = match[2].startswith(("spiked", "high"))
            assert number(match[3]) > max(others) if up else number(match[3]) < min(others)
            reach = np.timedelta64(3, "h")
            near = self.between(self.time(match[1]) - reach, self.time(match[1]) + reach)
            assert "to" not in match[2] or (value > np.median(near)) == up
            return "spike"
        if match := re.search(f"unusually (high|low)(?:: it averaged|, at) {N}, ", sentence):
            assert quotes(match[2], own.mean())
            usual = re.search(f"a usual {N}(?: to {N})?", sentence)
            days = self.peers.astype("timedelta64[D]")
            theirs = [self.between(start + by, end + by) for by in days]
            for bound in filter(None, usual.groups()):
                assert 0 not in self.peers and any(
                    quotes(bound, t.mean()) for t in theirs if len(t)
                )
                assert (number(match[2]) > number(bound)) == (match[1] == "high")
            if extreme := re.search(f"with a (high|low) of {N} at {T}", sentence):
                assert quotes(extreme[2], own.max() if match[1] == "high" else own.min())
                assert quotes(extreme[2], self.values[self.times == self.time(extreme[3])][0])
            return "level"
        shift = f"Around {T}, .* shifted (up|down): it averaged {N} over the next {N} (hour|min)"
        if match := re.match(shift, sentence):
            minutes = number(match[4]) * (60 if match[5] == "hour" else 1)
            at, length = self.time(match[1]), np.timedelta64(int(minutes), "m")
            assert quotes(match[3], self.between(at, at + length).mean())
            against = re.search(f"against (a usual )?{N}", sentence)
            assert against[1] or quotes(against[2], self.between(at - length, at).mean())
            assert (number(match[3]) > number(against[2])) == (match[2] == "up")
            return "shift"
        if match := re.search("instead of (rising|falling)", sentence):
            moved = (own[-1] - own[0]) * (1 if match[1] == "rising" else -1)
            assert moved < 0.25 * np.ptp(self.values)
        if match := re.search(f"(rose|fell) from {N} to {N} instead", sentence):
            assert quotes(match[2], own[0]) and quotes(match[3], own[-1])
            assert (own[-1] > own[0]) == (match[1] == "rose")
        elif match := re.search(f"(peaked at|dipped to) {N} .at {T}", sentence):
            assert quotes(match[2], own.max() if match[1] == "peaked at" else own.min())
            assert quotes(match[2], self.values[self.times == self.time(match[3])][0])
        else:
            match = re.search(f"(?:stayed|swung) (?:between|at) {N}(?: and {N})?", sentence)
            assert number(match[1]) <= own.min() + 1e-9
            assert number(match[2] or match[1]) >= own.max() - 1e-9
        return "instead" if "instead" in sentence else "bounds"


def number(text):
    return float(text.replace(",", ""))


def quotes(text, value):
    return abs(number(text) - value) <= 0.5001 * 10.0 ** -len(text.partition(".")[2])


def read_back(metric, **options):
    kinds = collections.Counter()
    for story in narrate_metrics([metric], **options):
        for sentence in (*story.sentences, *(note for note in story.notes if "stayed" in note)):
            try:
                kinds[Reader(metric, story).check(sentence)] += 1
            except Exception as error:
                raise AssertionError(f"{story.title}: {sentence}") from error
    return kinds


def test_every_sentence_about_simulated_metrics_is_true():
    rng, kinds = np.random.default_rng(0), collections.Counter()
    for name, minutes in zip(planted_anomalies.METRICS, (5, 30, 60, 15, 10, 60, 30), strict=True):
        metric = planted_anomalies.simulate(name, rng, 21, minutes)
        for anomaly in ("spike", "drop", "plateau", "shift", "flat line", "gap"):
            planted_anomalies.plant(metric, anomaly, rng)
        kinds += read_back(metric) + read_back(metric, threshold=0.6)
    assert set(kinds) == {"gap", "stuck", "spike", "level", "shift", "instead", "bounds"}


def test_the_reader_catches_a_wrong_value():
    metric = planted_anomalies.simulate("daily", np.random.default_rng(0), 14, 30)
    metric.values[300] = 900
    (story,) = narrate_metrics([metric], most_unusual=1)
    (sentence,) = (one for one in story.sentences if "spiked" in one)
    assert Reader(metric, story).check(sentence) == "spike"
    with pytest.raises(AssertionError):
        Reader(metric, story).check(sentence.replace("900", "901"))


@pytest.mark.parametrize("name", ["nab_nyc_taxi.csv", "nab_ec2_cpu.csv"])
def test_real_metrics_are_told_truly_and_their_labelled_anomalies_rank_first(shared_data, name):
    (metric,) = read_series(shared_data / "series" / name)
    assert read_back(metric)["level"] > 0
    windows = planted_anomalies.NAB_WINDOWS[name]
    top = narrate_metrics([metric], most_unusual=10 if len(windows) > 1 else 3)
    for first, last in windows:
        assert any(first <= str(story.date) <= last for story in top if story.unusual)


def test_the_ranking_is_no_worse_than_distance_from_an_hourly_median():
    metrics, anomalies = planted_anomalies.METRICS, planted_anomalies.ANOMALIES
    cases = [(metrics[n % len(metrics)], one) for n, one in enumerate(anomalies * 2)]
    hits = sum(planted_anomalies.compare(cases, seed=0).values(), collections.Counter())
    assert hits["narrated"] >= max(hits["mean distance"], hits["largest distance"])
    assert hits["narrated"] >= 0.8 * len(cases)


@pytest.mark.parametrize("seed", range(40))
def test_ragged_metrics_are_told_with_any_options(seed):
    rng = np.random.default_rng(seed)
    count, step = rng.choice([1, 2, 9, 60, 250]), rng.choice([1, 300, 3600, 25_000, 86_400, 10**6])
    offsets = np.cumsum(rng.choice([0, 1, 1, 1, 1, 1, 1, 2, 9], count) * step)
    times = np.datetime64("1969-12-01", "us") + offsets.astype("timedelta64[s]")
    values = [rng.standard_cauchy(count), rng.poisson(0.2, count), np.sin(offsets / 13_751)]
    metrics = [
        series(v, times=times, resolution="second", name=str(n)) for n, v in enumerate(values)
    ]
    metrics[0].values[1:][rng.random(count - 1) < 0.1] = np.nan
    options = {"earlier_only": seed % 3 == 0, "lang": ["en", "fr"][seed % 2], "threshold": 0.5}
    if step <= 3600:
        options |= {"period": [None, "day", "week"][seed // 3 % 3]}
    stories = narrate_metrics(metrics, **options)
    assert sum(story.to_dict()["points"] for story in stories) == sum(
        np.isfinite(metric.values).sum() for metric in metrics
    )
    for story in stories:
        assert story.paragraphs[0].endswith(".") and not re.search(r"\bnan\b|[{}]", story.text)
        assert np.isfinite(story.surprise) and story.surprise >= 0
