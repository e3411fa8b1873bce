"""Damaged and hostile lines, from fixed seeds."""

import functools
import re
import time

import numpy as np
import pytest

import narrative
from narrative import InputError, read_log
from narrative.reading.text_logs import scanning
from narrative.reading.text_logs.layout import Layout
from narrative.reading.text_logs.parsing import parse
from narrative.reading.text_logs.skeletons import shaped, skeletons_of
from narrative.reading.text_logs.templates import masked
from tests.narrative_tests.text_logs.layouts import LAYOUTS, MESSAGE

LINES = [layout.format(MESSAGE).encode() for layout, _, _ in LAYOUTS.values()]
LINES.append(b'10.0.0.1 - - [01/Mar/2024:00:00:44 +0000] "GET /a/1 HTTP/1.1" 200 3 "-" "curl"')
PIECES = [
    *(bytes([byte]) for byte in b' \t"\\[](){}<>=:,.-/|09aF_\0\xff\x1b\r'),
    *(b'\\"', b"a=", b"a.", b"a:", b"1 ", b"ERROR ", b"\xe2\x80\xae", b"\\ud800", b'"a":', b"99"),
]


def damaged(line, random):
    for _ in range(random.integers(4)):
        at, piece = random.integers(len(line) + 1), PIECES[random.integers(len(PIECES))]
        line = line[:at] + piece * random.integers(3) + line[at + random.integers(3) :]
    return line


@pytest.mark.parametrize("seed", range(3))
def test_damaged_logs_are_read_or_refused_and_then_told(seed):
    random = np.random.default_rng(seed)
    told = 0
    for index in random.permutation(len(LINES))[:20]:
        lines = [damaged(LINES[index], random) for _ in range(30)]
        try:
            log = read_log(b"\n".join(lines))
        except InputError:
            continue
        if log.messages is not None:
            assert len(log) + log.messages.unread <= len(lines)
            texts = [one.text for one in (*narrative.narrate(log), *narrative.overview(log))]
            assert not re.search("[\0-\x09\x0b-\x1f\u202e\ud800]", "".join(texts))
            told += 1
    assert told >= 15


def test_parsing_a_skeleton_once_agrees_with_parsing_every_line():
    random = np.random.default_rng(0)
    for line in LINES:
        layout = Layout([line.decode()])
        start = line.find(b"7 is")
        lines = [
            line[:start] + random.bytes(random.integers(9)).hex().encode() + line[start:]
            for _ in range(8 if start >= 0 else 0)
        ] or [line]
        lines = [re.sub(rb"\x1b\[\d+m", b"", one) for one in lines]
        data = b"\n".join([*lines, b""])
        scan, _ = scanning.scan(shaped(data), functools.partial(parse, layout=layout))
        for row, one in enumerate(lines):
            parsed = parse(one.decode(), layout)
            assert (scan.wordings.name(row), scan.levels[row]) == (parsed.wording, parsed.level)
            assert scan.message(row) == one[slice(*parsed.message)].decode()


def test_skeletons_agree_with_a_regular_expression():
    random = np.random.default_rng(0)
    letters = np.frombuffer(b"aaafzzzZ_19- .\n\xc3", np.uint8)
    text = random.choice(letters, 20_000).tobytes() + b"z" * 60 + b"1" + b"z" * 60 + b"\n"
    word = re.compile(rb"(?:\w|(?<=[0-9a-f])-(?=[0-9a-f])|(?<=\d)[./:](?=\d))+")
    expected = word.sub(lambda one: b"0" if re.search(rb"\d", one[0]) else one[0], text)
    assert skeletons_of(np.frombuffer(text, np.uint8))[0] == expected.split(b"\n")[:-1]


def test_no_line_takes_more_than_linear_time():
    """A line 16 times as long would take 256 times as long if any step were quadratic."""
    random = np.random.default_rng(0)

    def cost(layout, line):
        start = time.process_time()
        parsed = parse(line.decode("latin-1"), layout)
        masked(parsed.wording)
        return time.process_time() - start

    for line in LINES:
        layout = Layout([line.decode()])
        for _ in range(6):
            at = random.integers(len(line) + 1)
            piece = b"".join(
                PIECES[i] for i in random.integers(len(PIECES), size=random.integers(1, 3))
            )
            short, long = (
                line[:at] + piece * (n // len(piece)) + line[at:] for n in (2000, 32_000)
            )
            assert cost(layout, long) < 64 * cost(layout, short) + 0.02, (line, at, piece)
