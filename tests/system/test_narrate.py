import json
import re
import shutil
import subprocess
import sys

import pytest

from narrative.examples import SIMULATED_HOUSEHOLD as HOME
from narrative.showing.markup import markdown
from tests.system import forked
from tests.system.afresh import afresh

BAD_DAY = ("--domain=adl", "--day=2024-03-20")


def narrate(*arguments, **options):
    return forked.run("narrate", *arguments, **options)


def test_json_has_the_public_keys_and_jax_is_never_imported():
    result, imported = afresh("narrate", HOME, *BAD_DAY, "--format=json")
    (period,) = map(json.loads, result.stdout.splitlines())
    assert {"subject", "start", "end", "events", "text", "surprise", "facts"} <= period.keys()
    keys = {"kind", "label", "start", "end", "unusual", "probability", "reason"}
    assert all(keys <= fact.keys() for fact in period["facts"])
    assert "numpy" in imported
    assert not {"jax", "flax", "matplotlib"} & imported


def test_narrating_loads_only_numpy_and_the_library_that_decodes_text():
    program = (
        "import sys; before = set(sys.modules); import narrative;"
        f"narrative.narrate(narrative.read_log({str(HOME)!r}), domain='adl', lang='fr');"
        "print(*sorted({n.split('.')[0] for n in set(sys.modules) - before}"
        " - sys.stdlib_module_names))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    loaded = [name for name in result.stdout.split() if not re.search("^_|^cython|__mypyc$", name)]
    assert loaded == ["chardet", "narrative", "numpy"]


def test_a_scheduled_job_with_a_saved_routine(tmp_path):
    routine = tmp_path / "routine.json"
    narrate(HOME, f"--save_routine={routine}")
    job = ("-", f"--history={routine}", "--fail_if_unusual", "--domain=adl")
    bad = narrate(*job, "--day=2024-03-20", "--lang=fr", stdin=HOME.read_text(), status=3)
    assert "dîné" in bad.stdout
    narrate(*job, "--day=2024-03-27", stdin=HOME.read_text(), status=0)
    assert "--history" in narrate(routine, status=2).stderr
    assert narrate(routine, "--rules").stdout == narrate(HOME, "--rules").stdout


def test_rules_as_a_table():
    header, first, *_ = narrate(HOME, "--rules").stdout.splitlines()
    rule = json.loads(narrate(HOME, "--rules", "--format=json").stdout.splitlines()[0])
    cells = dict(zip(header.split(), first.split(maxsplit=8), strict=True))
    assert (cells["rule"], int(cells["joint"])) == (rule["rule"], rule["joint"])


def test_a_starter_domain_is_usable_and_never_overwritten(tmp_path):
    domain = tmp_path / "home.toml"
    narrate(HOME, f"--write_domain={domain}")
    assert "Dinner" in narrate(HOME, f"--domain={domain}", "--day=2024-03-20").stdout
    assert "exists" in narrate(HOME, f"--write_domain={domain}", status=2).stderr


def test_an_input_is_never_overwritten(tmp_path):
    log = shutil.copy(HOME, tmp_path)
    narrate(log, f"--output={log}", status=2)
    assert (tmp_path / HOME.name).read_bytes() == HOME.read_bytes()


def test_labels_stay_text_in_markdown_and_dot():
    log = 'time,event\n2024-01-01 08:00,"<b>&""*x*\\"\n2024-01-01 09:00,b\n'
    assert r'\<b\>\&"\*x\*\\' in narrate("-", "--format=markdown", stdin=log).stdout
    assert r"<b>&amp;\"*x*\\" in narrate("-", "--format=dot", stdin=log).stdout
    assert [markdown(text) for text in ("1. a", "- a", "1.5 a")] == [r"1\. a", r"\- a", "1.5 a"]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("preset", [(), ("--preset=paper",)])
def test_graphviz_draws_the_network(preset):
    graph = narrate(HOME, *BAD_DAY, "--format=dot", *preset).stdout
    drawn = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, encoding="utf-8")
    assert (drawn.returncode, drawn.stderr) == (0, "")
    assert "23:09 Sleeping" in drawn.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give one file"),
        (("absent.csv",), "absent.csv"),
        ((HOME, "--day=2020-01-01"), "2020-01-01"),
        ((HOME, "--domain=nowhere.toml"), "nowhere.toml"),
        ((HOME, "--rules", "--inspect"), "separate jobs"),
    ],
)
def test_bad_input_gets_a_short_message(arguments, message):
    result = narrate(*arguments, status=2)
    assert message in result.stderr and result.stdout == ""
