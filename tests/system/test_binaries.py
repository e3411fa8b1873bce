"""What every binary promises: its exit statuses, whole files, and text that is safe to show."""

import os
import signal
import subprocess
import sys

import pytest

from narrative.errors import InputError
from truce_jax.cli.common import refuse_overwriting

LOG = "time,event\n" + "".join(f"2024-01-{day} 10:00,tea\n" for day in range(13, 20))


def started(binary, *arguments, before="", **options):
    """A process that starts as the installed binary does."""
    program = f"from truce_jax.cli import start\n{before}\nstart.{binary}()"
    return subprocess.Popen(
        [sys.executable, "-c", program, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )


def finished(process):
    output, errors = process.communicate(timeout=60)
    return process.returncode, output.decode(), errors.decode()


@pytest.mark.parametrize(
    ("binary", "flag", "status"),
    [
        ("caption", "--lang=de", 2),
        ("check", "--format=dot", 2),
        ("narrate", "--nonsense", 2),
        ("train", "--process_id=x", 2),
        ("evaluate", "--help", 0),
    ],
)
def test_a_bad_flag_exits_with_2_and_help_with_0(binary, flag, status):
    found, output, errors = finished(started(binary, flag))
    assert found == status
    assert flag[2:].partition("=")[0] in (errors if status else output)


def test_ctrl_c_stops_an_import_that_swallows_exceptions():
    before = """
import signal, sys
class Swallowing:
    def find_spec(self, name, *_):
        if name == "numpy":
            try:
                signal.raise_signal(signal.SIGINT)
            except BaseException:
                pass
sys.meta_path.insert(0, Swallowing())
"""
    assert finished(started("caption", "--help", before=before)) == (130, "", "")


def test_ctrl_c_stops_a_long_call_and_leaves_the_earlier_file(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    (tmp_path / "out").write_text("earlier")
    before = """
import hashlib, os
def slow(_):
    print(flush=True)
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2_000_000_000)  # minutes without a line of Python
os.fsync = slow
"""
    paths = (str(tmp_path / "log.csv"), f"--output={tmp_path / 'out'}")
    process = started("narrate", *paths, "--inspect", before=before)
    try:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert finished(process) == (130, "", "")
    finally:
        process.kill()
    assert sorted(os.listdir(tmp_path)) == ["log.csv", "out"]
    assert (tmp_path / "out").read_text() == "earlier"


def test_standard_input_is_not_overwritten(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(LOG)
    with path.open() as file:
        status, _, errors = finished(started("narrate", "-", f"--output={path}", stdin=file))
    assert (status, "is an input" in errors, path.read_text()) == (2, True, LOG)


def test_every_name_of_a_file_is_guarded(tmp_path):
    old, link, new = (str(tmp_path / name) for name in ("old", "link", "new"))
    (tmp_path / "old").touch()
    os.link(old, link)
    with pytest.raises(InputError, match="is an input"):
        refuse_overwriting([old], [link])
    with pytest.raises(InputError, match="two outputs"):
        refuse_overwriting([old], [new, f"{tmp_path}/./new"])
    refuse_overwriting([old, os.devnull, None], [new, os.devnull, "-", None])


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows only UTF-8 names")
def test_odd_names_and_labels_are_shown_safely(tmp_path):
    path = os.fsencode(tmp_path) + b"/caf\xe9.csv"
    with open(path, "w", encoding="utf-8") as file:
        file.write(LOG.replace("tea", "\x1b[31mgreen \u202etea\x1b[0m"))
    status, page, _ = finished(started("narrate", path, "--format=html", "--name=\u202eAl"))
    assert status == 0
    assert "caf\ufffd.csv" in page and "green tea" in page
    assert not {"\x1b", "\u202e"} & set(page)


def test_an_installed_command_s_help_lists_its_flags():
    code = "from truce_jax.cli import start; start.narrate()"
    done = subprocess.run([sys.executable, "-c", code, "--help"], capture_output=True, text=True)
    assert "--fail_on" in done.stdout and "reveal" in done.stdout
