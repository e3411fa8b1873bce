import random
import re
from datetime import datetime

import numpy as np
import pytest

from narrative.language import get_language

EN, FR = get_language("en"), get_language("fr")


@pytest.mark.parametrize(
    ("say", "english", "french"),
    [
        (lambda x: x.time(datetime(2012, 11, 1, 0, 33)), "12:33 AM", "0~h~33"),
        (lambda x: x.time(datetime(2012, 11, 1, 10, 2)), "10:02 AM", "10~h~02"),
        (lambda x: x.time(datetime(2012, 11, 1, 12, 1)), "12:01 PM", "12~h~01"),
        (lambda x: x.time(datetime(2012, 11, 1, 8), short=True), "8 AM", "8~h"),
        (lambda x: x.on(datetime(2012, 11, 1), year=False), "on 1 November", "le 1er novembre"),
        (lambda x: x.on(datetime(2012, 11, 2), year=False), "on 2 November", "le 2 novembre"),
        (lambda x: x.on(datetime(1987, 8, 2), "month"), "in August 1987", "en août 1987"),
        (lambda x: x.on(datetime(1987, 3, 2), "quarter"), "in Q1 1987", "au 1er trimestre 1987"),
        (lambda x: x.on(datetime(1987, 3, 2), "year"), "in 1987", "en 1987"),
        (lambda x: x.number(-1234567.25), "-1,234,567.25", "-1\u202f234\u202f567,25"),
        (lambda x: x.number(np.float64(-1234.5)), "-1,234.5", "-1\u202f234,5"),
        (lambda x: x.number(np.float32(0.1)), "0.1", "0,1"),
        (lambda x: x.number(0.1 + 0.2), "0.3", "0,3"),
        (lambda x: x.number(-0.001, 1), "0.0", "0,0"),
        (lambda x: x.percent(12.4), "12%", "12~%"),
        (lambda x: x.duration(3590), "1 hour", "1~heure"),
        (lambda x: x.duration(3900), "1 hour and 5 minutes", "1~heure et 5~minutes"),
        (lambda x: x.counted(1.5, "hour"), "1.5 hours", "1,5~heure"),
        (lambda x: x.times(2), "twice", "deux fois"),
    ],
)
def test_exact_forms(say, english, french):
    assert (say(EN), say(FR)) == (english, french.replace("~", "\u00a0"))


def test_english_times_read_back():
    for minute in range(24 * 60):
        moment = datetime(1900, 1, 1, *divmod(minute, 60))
        assert datetime.strptime(EN.time(moment), "%I:%M %p") == moment


def test_durations_read_back_to_half_of_their_last_unit():
    rng = random.Random(0)
    units = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
    for seconds in (10 ** rng.uniform(0, 7) for _ in range(2000)):
        parts = re.findall(r"(\d+) (second|minute|hour|day)", EN.duration(seconds))
        step = 1 if seconds < 60 else 60 if seconds < 2 * 86400 else 3600
        assert abs(sum(int(count) * units[unit] for count, unit in parts) - seconds) <= step / 2
