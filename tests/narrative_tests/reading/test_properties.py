"""Random tables in random dialects read back, and random damage gives only our own error."""

import csv
import datetime
import gzip
import io
import json
import os
import random

import numpy as np
import pytest

from narrative.errors import InputError
from narrative.reading import inspect_log, inspect_series, read_log, read_series
from narrative.reading.tables import grid
from narrative.reading.values.cells import Cells

# For a longer search, run this file with TRUCE_FUZZ_ROUNDS=20000.
ROUNDS = int(os.environ.get("TRUCE_FUZZ_ROUNDS", "100"))
DATES = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%Y/%m/%d",
    "%d %b %Y",
    "%b %d, %Y",
    "%d-%b-%y",
]
CLOCKS = [" %H:%M:%S", " %I:%M:%S %p", " %H:%M:%S.%f"]
WORDS = [
    "tea",
    "Go to bed",
    "café, noir",
    'say "hi"',
    "a;b",
    "Spare_Time/TV",
    "x|y",
    "œuf",
    "#1 fan",
]
TITLES = [
    "Monthly report",
    "Source: a logger, v2; see notes",
    "# exported 2024-02-01",
    "",
    "Site 12",
]


def moments(rng, count):
    start = datetime.datetime(rng.randint(1990, 2024), rng.randint(1, 12), rng.randint(13, 27))
    gaps = np.cumsum([rng.randint(1, 200_000) for _ in range(count)]) - 1
    return [start + datetime.timedelta(seconds=int(gap - gaps[0] + 61)) for gap in gaps]


def spell_number(value, mark, group, sign):
    text = f"{value:,.2f}".replace(",", "_").replace(".", mark).replace("_", group)
    return text.replace("-", sign)


def written(rng, header, rows, free_text=False):
    """A table as the bytes of a file, in a random dialect."""
    rows = rng.choice([rows, rows[::-1], rng.sample(rows, len(rows))])
    order = rng.sample(range(len(header)), len(header))
    table = [[row[column] for column in order] for row in [header, *rows]]
    delimiter = rng.choice(",;\t|" if free_text else ",;\t| ")
    file = io.StringIO()
    file.writelines(title + "\n" for title in rng.sample(TITLES, rng.choice([0, 0, 1, 3])))
    if delimiter == " ":
        align = rng.choice([str.ljust, str.rjust])
        file.writelines("  ".join(align(cell, 34) for cell in row) + "\n" for row in table)
    else:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator="\n")
        tail = [""] * rng.choice([0, 0, 1])
        for row in table:
            writer.writerows([row + tail] + [[]] * (rng.random() < 0.05))
    file.write(rng.choice(["", "", "\nSource: our own records\n"]))
    text = file.getvalue().replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"] + ["cp1252"] * ("−" not in text)
    data = text.encode(rng.choice(encodings))
    return gzip.compress(data, mtime=0) if rng.random() < 0.1 else data


def random_series(rng):
    times = moments(rng, rng.randint(4, 40))
    columns = {
        name: [
            None if row > 1 and rng.random() < 0.15 else round(rng.gauss(0, 3000), 2)
            for row in range(len(times))
        ]
        for name in rng.sample(["price", "lowest price", "débit", "CO2"], rng.randint(1, 3))
    }
    style = rng.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")])
    sign, missing = rng.choice("-−"), rng.choice(["", "NA", "null", ".", ":", "#N/A"])
    spelling = rng.choice(DATES) + rng.choice(CLOCKS)
    rows = [
        [
            f"{time:{spelling}}",
            *(missing if v is None else spell_number(v, *style, sign) for v in values),
        ]
        for time, *values in zip(times, *columns.values(), strict=True)
    ]
    return written(rng, [rng.choice(["Date", "time", "stamp"]), *columns], rows), times, columns


def random_log(rng):
    starts = moments(rng, rng.randint(4, 40))
    truth = [
        (
            start,
            start + datetime.timedelta(seconds=rng.randint(0, 9999)),
            rng.choice(WORDS),
            rng.choice("AB"),
        )
        for start in starts
    ]
    spelling = rng.choice(DATES) + rng.choice(CLOCKS)
    rows = [[f"{start:{spelling}}", f"{end:{spelling}}", *rest] for start, end, *rest in truth]
    header = ["Start time", "end", "Activity", "subject"]
    return written(rng, header, rows, free_text=True), truth


def test_series_read_back():
    for seed in range(ROUNDS):
        data, times, columns = random_series(random.Random(seed))
        found = read_series(data)
        assert {series.name for series in found} == set(columns), seed
        for series in found:
            assert series.times.tolist() == times, seed
            expected = np.array(columns[series.name], float)
            np.testing.assert_array_equal(series.values, expected, f"seed {seed}")


def test_logs_read_back():
    for seed in range(ROUNDS):
        data, truth = random_log(random.Random(seed))
        log = read_log(data)
        found = [
            (log.starts[i].item(), log.ends[i].item(), log.label(i), log.subject(i))
            for i in range(len(log))
        ]
        assert found == truth, seed


def test_splitting_agrees_with_the_csv_module():
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        rows = [
            ["".join(rng.choices('ab,"\n é', k=rng.randint(0, 6))) for _ in range(3)]
            for _ in range(5)
        ]
        file = io.StringIO()
        csv.writer(file, lineterminator="\n").writerows(rows)
        found = grid.split(file.getvalue().encode(), ",")
        assert [found.row(row) for row in range(len(found))] == [
            [c.strip() for c in r] for r in rows
        ], seed


def test_categories_are_exact_despite_hash_collisions_and_long_cells():
    rng = random.Random(0)
    texts = [f"{rng.randrange(60_000)}" + "x" * rng.choice([0] * 99 + [200]) for _ in range(70_000)]
    found = Cells.of(texts).categories()
    assert found.names == tuple(dict.fromkeys(texts))
    assert [found.names[code] for code in found.codes] == texts


SEEDS = [
    b"zone,2020,2021,2022\nnorth,1,2,3\nsouth,4,:,6\n",
    b"Year,Jan,Feb,Mar,Apr\n2020,1,2,3,4\n2021,5,6,7,8\n",
    b"year,month,day,hour,series,value\n2024,1,31,7,a,1\n2024,1,31,7,b,2\n2024,2,1,8,a,3\n"
    b"2024,2,1,8,b,4\n",
    b"time,event,duration\n1700000000,a,1h 30m\n1700000060,b,0:05:00\n1700000120,a,PT5M\n",
    b"Date;Start;End;Task\n13/01/24;23h00;7h00;a\n14/01/24;7:30 AM;7:45 PM;b\n",
    b"2024-01-13 23:00:00 M3 ON Sleep begin\n2024-01-13 23:05:00 M3 OFF\n"
    b"2024-01-14 07:00:00 M3 ON Sleep end\n",
    b"date        a    b\n2024-Q1   1.5    2\n2024-Q2          3\n2024-Q3   2.5    4\n",
    b"Fiscal Year,Oct,Nov,Dec,Jan\n2022/23,1,2,-99,4\nFY24,5,6,7,8\n",
    b"year,week,x\n2020,52,1\n2020,53,9999\n2021,1,3\n2021,2,4\n2021,3,5\n1970,1,6\n",
    b"a\ndate,x\n2024-01-13,1\n2024-01-14,2*\n\nb\ndate,x\n2024-01-13,1,note\n2024-01-15,2\n",
    b"period,x,,date,pace\n2020,1,,45300,6:39\n2021,2,,45301,1:00:02\n2021 Q1,3\n2021 Q2,4\n",
    b"date;start;stop;task;status\n2024-04-01;08.22;11.38;1;start\n2024-04-01;9.10;9.54;1;pi_abort\n",
    b"time,x\n31/12 23:00,1\nJan 1,2\n2018-01,3\n",
    b"1.5\n2e3\nNA\n$4\n",
    b"start,end,activity\n2024-10-27T02:45+02:00,2024-10-27T02:15+01:00,a\n2024-10-27T03:45Z,,b\n",
    json.dumps([{"time": "2024-01-13", "x": {"y": 1}, "event": "a"}] * 3).encode(),
    b'{"time": 1700000000, "event": "a", "x": 1}\n{"time": 1700000060, "event": "b", "x": null}\n',
    b'{"columns": ["x"], "index": ["2024-01", "2024-02"], "data": [[1], [2]]}',
    b'{"data": {"resultType": "matrix", "result": [{"metric": {"a": "b"}, "values": ['
    b'[1700000000, "1"]]}]}}',
    b'<log><trace><event><string key="concept:name" value="a"/><string key="lifecycle:transition" '
    b'value="complete"/>'
    b'<date key="time:timestamp" value="2024-01-13T10:00:00Z"/></event></trace></log>',
    b"\x93NUMPY\x01\x00:\x00{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }\n"
    + bytes(16),
]
PIECES = [
    *(bytes([b]) for b in b',;\t| \n"#.:-+/[]{}09eT\x00\xff\xe9'),
    b"NA",
    b"9999",
    b"0000",
    b"1e308",
    b"null",
    b"[]",
    b"{}",
    b"9" * 25,
    b"\\ud800",
]
OPTIONS = [{}] * 6 + [
    {"timezone": "Europe/Paris"},
    {"timezone": "-11:00"},
    {"date_order": "ymd"},
    {"decimal": "comma"},
    {"delimiter": "space"},
    {"header_line": 0},
    {"year": 2023},
    {"missing": "1,a"},
    {"header_line": 2},
    {"time_column": "1"},
    {"time_column": "2+1"},
]


def damaged(rng):
    data = bytearray(
        rng.choice(SEEDS) if rng.random() < 0.7 else rng.choice([random_series, random_log])(rng)[0]
    )
    for _ in range(rng.choice([1, 1, 2, 4, 10])):
        at, other = rng.randint(0, len(data)), rng.choice(SEEDS)
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), other[at : at + 20]])
        data[at : at + rng.choice([0, 0, 1, 1, 4, 30])] = piece
    return bytes(data)


@pytest.mark.filterwarnings("error")
def test_damage_gives_a_result_or_our_own_error():
    outcomes = set()
    for seed in range(ROUNDS * 2):
        rng = random.Random(seed)
        data, options = damaged(rng), rng.choice(OPTIONS)
        for read in (
            lambda d, o: [inspect_series(series) for series in read_series(d, **o)],
            lambda d, o: inspect_log(read_log(d, **o)),
        ):
            try:
                json.dumps(read(data, options), allow_nan=False)
                outcomes.add("read")
            except InputError:
                outcomes.add("refused")
    assert outcomes == {"read", "refused"}
