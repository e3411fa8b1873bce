"""The reader's doubts reach whoever reads only standard output."""

import html
import json

import pytest

from tests.system import forked

DOUBT = "#REF!"
VALUES = "time,load\n" + "".join(
    f"2024-03-{1 + n // 24:02}T{n % 24:02}:00,{DOUBT if n == 30 else 50.5 + n % 24}\n"
    for n in range(240)
)
EVENTS = "time,activity\n" + "".join(
    f"{DOUBT if day == 5 else f'2024-03-{day:02}T08:00'},backup\n2024-03-{day:02}T18:00,report\n"
    for day in range(1, 29)
)
COMMANDS = {
    "story": ("caption", VALUES),
    "comparison": (
        "caption",
        VALUES.replace("\n", ",7\n").replace("load,7", "load,x"),
        "--compare",
    ),
    "metric": ("narrate", VALUES, "--metric"),
    "no incident": ("narrate", VALUES, "--metric", "--incidents", "--day=last"),
    "events": ("narrate", EVENTS),
    "overview": ("narrate", EVENTS, "--overview"),
}


def output(command, format):
    binary, text, *flags = COMMANDS[command]
    return forked.run(binary, "-", *flags, f"--format={format}", stdin=text).stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_every_json_line_has_the_warning(command):
    lines = [json.loads(line) for line in output(command, "json").splitlines()]
    assert lines and all(DOUBT in " ".join(line["warnings"]) for line in lines)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
@pytest.mark.parametrize("command", ["story", "no incident", "events"])
def test_a_text_and_a_page_have_it_once(command, format):
    assert html.unescape(output(command, format)).count(DOUBT) == 1


def test_an_option_is_never_dropped_in_silence():
    assert (
        "--day has no effect"
        in forked.run("narrate", "-", "--rules", "--day=last", stdin=EVENTS).stderr
    )
    assert (
        "--seed has no effect"
        in forked.run("narrate", "-", "--metric", "--seed=1", stdin=VALUES).stdout
    )
    assert (
        "--aggregate"
        in forked.run("narrate", "-", "--aggregate=sum", stdin=EVENTS, status=2).stderr
    )
