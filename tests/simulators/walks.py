import numpy as np


def walks(*shape: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=shape).cumsum(-1)
