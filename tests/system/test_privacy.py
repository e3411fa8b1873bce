"""What the binaries write of a log that holds secrets."""

import gzip
import stat

import pytest

from narrative.examples import SIMULATED_HOUSEHOLD
from tests.system import forked


@pytest.mark.parametrize("form", ["text", "markdown", "json", "html"])
def test_secrets_are_masked_in_every_format(form, shared_data):
    log = shared_data.parent / "cases/defaults/secrets.log.gz"
    flags = (log, "--day=last", f"--format={form}")
    told = forked.run("narrate", *flags)
    assert "db.example.org" in told.stdout
    assert "FAKE" not in told.stdout + told.stderr and "jane" not in told.stdout + told.stderr
    assert "FAKEpassw0rd" in forked.run("narrate", *flags, "--reveal").stdout


def test_a_routine_keeps_no_line_seen_once(shared_data, tmp_path):
    log = shared_data.parent / "cases/defaults/personal.log.gz"
    assert b"Jane Doe" in gzip.decompress(log.read_bytes())
    forked.run("narrate", log, f"--save_routine={tmp_path / 'p.json'}")
    saved = (tmp_path / "p.json").read_text()
    assert "served" in saved and not any(word in saved for word in ("Jane", "FAKE", "diabetes"))


@pytest.mark.parametrize("flag", ["--output", "--save_routine", "--write_domain"])
def test_a_private_log_gives_private_files(flag, tmp_path):
    log, output = tmp_path / "log.csv", tmp_path / "output"
    log.write_bytes(SIMULATED_HOUSEHOLD.read_bytes())
    log.chmod(0o600)
    forked.run("narrate", log, f"{flag}={output}")
    assert stat.S_IMODE(output.stat().st_mode) == 0o600


def test_a_page_is_not_titled_with_the_address_in_a_files_name(tmp_path):
    (log := tmp_path / "jane.doe@example.org.csv").write_bytes(SIMULATED_HOUSEHOLD.read_bytes())
    page = forked.run("narrate", log, "--day=last", "--format=html").stdout
    assert "<title>email-" in page and "jane" not in page
