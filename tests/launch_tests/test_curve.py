import argparse

from launch.measure import curve
from tests.truce_jax_tests.training import tiny
from truce_jax.evaluation.runs import Candidate
from truce_jax.training.loop import train


def test_the_curve_of_a_trained_run_passes_through_its_own_scores(tmp_path, monkeypatch, capsys):
    # No training caption has this joint.
    settings = {"model__joint": "thereupon", "model__distinction": 0.3, "train__validate_every": 6}
    train(tiny.config(optimizer__text_rate=0.05, **settings), tmp_path)
    candidate = Candidate(tmp_path, "validation")
    said = candidate.trained.program_captions()
    assert said[4:] == [f"{said[0]} thereupon {said[3]}", f"{said[2]} thereupon {said[1]}"]
    ranks = candidate.trained.model.ranks[...]
    priors = candidate.trained.log_priors([example.series for example in candidate.training])
    assert ((priors < ranks[None, len(ranks) // 2]).mean(axis=0) == 0.5).all()

    cider = candidate.evaluate()["cider"]
    monkeypatch.setattr("sys.argv", ["curve", str(tmp_path), "--distinctions", "0", "0.3"])
    curve.main(argparse.ArgumentParser())
    plain, own = capsys.readouterr().out.splitlines()[-2:]
    assert f"{cider:.3f} ({cider:.3f})" in own
    assert plain.split("|")[2:] != own.split("|")[2:]
