"""The first release's names for what is now in `truce_jax.claims`."""

from truce_jax.claims import THIRDS, WHOLE, Claim, all_claims

__all__ = ["CLAIMS", "THIRDS", "WHOLE", "Claim", "holds"]

CLAIMS = all_claims()
holds = Claim.holds
