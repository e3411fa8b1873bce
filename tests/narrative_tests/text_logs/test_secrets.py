"""Masking only the lines whose shapes are suspect hides all that masking every line does."""

import random
import re

import pytest

from narrative.reading.masking import masked
from narrative.reading.text_logs import secrets, skeletons
from narrative.reading.text_logs.secrets import prepared
from tests.narrative_tests.reading.test_masking import HARMLESS, SECRETS

LINES = [re.sub("[«»]", "", one) for one in (*SECRETS, *HARMLESS) if "KEY---" not in one]
SHAPED = skeletons._shaped
PIECES = ["1", "4a", "-7", "7-", "-", " ", "_", ":", "c", "d9", " is ", " for "]


def lookalike(line, rng):
    """The line with other digits, and with other letters in the runs that a shape hides."""
    shape = SHAPED(line + b"\n", skeletons._hexadecimal_ids, 1).shapes[0][:-1]
    letters = rng.choice([b"0123456789", b"01abcdef"])
    return bytes(rng.choice(letters) if a == 0xFF else b for a, b in zip(shape, line, strict=True))


@pytest.mark.parametrize("too_fine", [(), ["_digits"], ["_digits", "_hexadecimal_ids"]])
def test_a_harmless_lookalike_does_not_speak_for_a_secret(too_fine, monkeypatch):
    def own_shaped(
        data,
        hidden,
        few,
    ):
        return None if hidden.__name__ in too_fine else SHAPED(data, hidden, few)

    monkeypatch.setattr(skeletons, "_shaped", own_shaped)
    monkeypatch.setattr(secrets, "_SPARSE", 1)
    rng, lines = random.Random(len(too_fine)), []
    for _ in range(3000):
        words = rng.choice(LINES).split(" ")
        line = " ".join(words[(first := rng.randrange(len(words))) : first + rng.randrange(1, 7)])
        for at in rng.choices(range(len(line) + 1), k=rng.randrange(3)):
            line = line[:at] + rng.choice(PIECES) + line[at:]
        own = f"at {line} now".encode()
        lines += [lookalike(own, rng), own]
    data = b"\n".join([*lines, b""])
    text = prepared(data, reveal=False)
    assert text.lines.raw() == masked(data).split(b"\n")[:-1] != lines
    assert text.lines.data == masked(data)
    assert [len(text.shapes[code]) - 1 for code in text.codes] == [*map(len, text.lines.raw())]


def test_the_end_of_an_overlong_line_is_masked():
    start = b"x" * skeletons.LONGEST_LINE
    lines = b"up\n" * 30_000 + b"%b said hello\n%b password=sesame\n" % (start, start)
    text = prepared(lines, reveal=False)
    assert text.lines.data.endswith(b" password=***\n")
