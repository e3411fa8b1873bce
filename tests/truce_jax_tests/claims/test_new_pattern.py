"""The example of docs/model.md, run as it is written there."""

import re
from pathlib import Path

import numpy as np
import pytest

from truce_jax.captioning import trained
from truce_jax.claims import PATTERNS
from truce_jax.model.views import MODULE_TYPES, VIEWS

PAGE = Path(__file__).parents[3] / "docs" / "model.md"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    section = PAGE.read_text(encoding="utf-8").partition("## Adding a pattern")[2]
    names = {}
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path_factory.mktemp("example"))
            patch.setattr(trained, "_CALIBRATION_SERIES", 2400)
            exec("\n".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)), names)
            yield names
    finally:
        for table, name in (
            (PATTERNS, "accelerates"),
            (MODULE_TYPES, "bend"),
            (VIEWS, "curvature"),
        ):
            table.pop(name, None)


def test_a_new_pattern_ends_in_a_checked_caption_in_both_languages(example):
    captioner, growth = example["captioner"], 1.2 ** np.arange(20)
    (caption,) = (c for c in example["told"].captions if c.pattern == "accelerates")
    assert caption.text == "accelerates"
    assert [point.row for point in caption.evidence] == [0, 19]
    assert "accélère" in [c.text for c in captioner.caption(growth, top=5, lang="fr").captions]
    for other in (np.arange(20), np.sqrt(np.arange(20)), -growth):
        assert "accelerates" not in [c.pattern for c in captioner.caption(other, top=9).captions]


def test_a_trained_module_that_cannot_be_spoken_gets_a_warning(example, monkeypatch, capsys):
    monkeypatch.setattr(trained.calibration, "calibrated", lambda repertoire, _: repertoire)
    run = trained.runs.load_run("runs/accelerates")
    peak = run.model.spec.patterns.index("peak")
    run.model.usage[...] = run.model.usage[...].at[4 * peak : 4 * peak + 4].set(0)
    monkeypatch.delitem(PATTERNS, "accelerates")
    spoken = {program.claim.pattern for program in trained.repertoire_of(run, "run", 0).programs}
    no_record, unused = capsys.readouterr().err.splitlines()
    assert "never speak the module 'accelerates'" in no_record and "PATTERNS" in no_record
    named = re.search(r"never spoken: (.*?)\.", unused)[1].split(", ")
    assert "peak" in named and set(named) == set(PATTERNS) - spoken
