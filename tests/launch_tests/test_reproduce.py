import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from launch.experiments import paper, plan
from launch.experiments.significance import mean_and_interval, paired
from narrative.errors import InputError
from truce_jax.training.job import check_settings

LAUNCH = Path(__file__).parents[2] / "launch"


def launch(script, *arguments, status=0):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "JAX_NUM_CPU_DEVICES": "1"}
    done = subprocess.run(
        [LAUNCH / script, *arguments], capture_output=True, text=True, env=environment, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def test_every_run_has_a_valid_config_and_the_papers_figures_have_a_run():
    runs = plan.all_runs(Path("runs"), quick=False)
    for run in runs:
        check_settings(run.config())
    assert len({run.workdir for run in runs}) == len(runs)
    assert [run.config().seed for run in plan.select(runs, ["synth_paper"])] == [*range(200, 205)]
    names = {run.experiment.name for run in runs}
    assert {*paper.TRANSFER, *paper.SCORES["test"], *paper.SCORES["validation"]} <= names
    with pytest.raises(InputError, match="names no run"):
        plan.select(runs, ["stock", "stocks"])


def test_quick_mode_resumes_and_writes_every_table(tmp_path):
    flags = ["--quick", "--jobs=2", f"--output={tmp_path}"]
    assert "Only 1 of the 7 runs" in launch("reproduce.sh", *flags, "--only=stock_rules").stdout
    rest = launch("reproduce.sh", *flags)
    assert rest.stderr.count("Starting") == 6 and "stock_rules" not in rest.stderr

    text = (tmp_path / "results.md").read_text()
    assert text == rest.stdout and "Only" not in text
    for name in [*(f"Table {n}" for n in range(1, 8)), *(f"Figure {n}" for n in range(4, 8))]:
        assert f"({name})" in text
    assert re.search(r"stock_paper +\| stock_conv_enc .*, p [<=] ", text)
    for figure in re.findall(r"\]\((figures/.+)\)", text):
        assert (tmp_path / figure).read_bytes().startswith(b"\x89PNG")
    runs = [tmp_path / name / "seed_200" for name in ("stock_paper", "stock_conv_enc")]
    metrics = json.loads((runs[0] / "eval/test/metrics.json").read_text())
    assert metrics["understood"] > 0.5
    assert f"| {metrics['bleu4']:.3f} (0.19) " in text

    table = launch("evaluate.sh", *runs).stdout.splitlines()
    assert len(table) == 4 and f" {metrics['perplexity']:.2f} " in table[2]

    # A run made under another config is neither reported nor overwritten.
    config = tmp_path / "stock_rules/seed_200/config.json"
    config.write_text(config.read_text().replace('"generated_count": 100', '"generated_count": 99'))
    again = launch("reproduce.sh", *flags, status=1)
    assert again.stderr.count("Starting") == 1 and "another config" in again.stderr
    assert "| Rules" not in again.stdout


def test_the_interval_is_students():
    assert mean_and_interval([0.9, 0.95, 1.0], ".1%") == "95.0% ± 12.4"  # 4.303 × 5 / √3
    assert mean_and_interval([0.25], ".3f") == "0.250"


def test_with_one_seed_the_paired_interval_is_that_of_the_t_test():
    random = np.random.default_rng(0)
    ours = random.normal(0, 5, (1, 300))
    theirs = ours + random.normal(0.1, 1, ours.shape)
    found, expected = paired(ours, theirs), stats.ttest_rel(ours[0], theirs[0])
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), abs=0.01)
    assert found.p == pytest.approx(expected.pvalue, abs=0.02)


def test_a_lead_that_one_lucky_seed_makes_is_not_significant():
    lucky = np.repeat([[0.0], [0.0], [0.0], [-0.1], [1.0]], 200, axis=1)
    assert paired(lucky, np.zeros((5, 200))).p > 0.1
