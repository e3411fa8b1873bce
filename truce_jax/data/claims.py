"""The first release's name for `truce_jax.claims.checks`."""

from truce_jax.claims.checks import *  # noqa: F403
