import argparse
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from launch.measure import accelerator


@pytest.mark.parametrize(
    "kernel", [accelerator.caption_kernel, accelerator.two_step_kernel, accelerator.phase_kernel]
)
def test_the_kernels_lower_for_accelerators_in_full_precision(kernel):
    function, *arguments = kernel(2)
    traced = function.trace(*arguments)
    for platform in ("cuda", "tpu"):
        lines = traced.lower(lowering_platforms=(platform,)).as_text().splitlines()
        assert not any("callback" in line for line in lines)
        products = [line for line in lines if "dot_general" in line]
        assert products and all("precision = [HIGHEST, HIGHEST]" in line for line in products)


@pytest.mark.parametrize(("error", "status"), [(1e-5, 0), (0.01, 1), (np.nan, 1)])
def test_a_device_that_disagrees_fails_the_check(monkeypatch, capsys, error, status):
    def measure(platform, quick):
        outcome = accelerator.Outcome(np.ones(3) + (0 if platform else error), 1.0, 2.0, "series")
        return "Toy GPU", {"Kernel": outcome}

    monkeypatch.setattr(accelerator, "measure", measure)
    monkeypatch.setattr(accelerator, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(accelerator.jax, "default_backend", lambda: "gpu")
    monkeypatch.setattr("sys.argv", ["accelerator"])
    assert accelerator.main(argparse.ArgumentParser()) == status
    assert "| Kernel | Toy GPU | 2 series a second |" in capsys.readouterr().out
