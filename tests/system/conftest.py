from tests.truce_jax_tests.training.conftest import copied, unbroken

__all__ = ["copied", "unbroken"]
