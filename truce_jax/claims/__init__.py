"""What each pattern and each place means. Add a record to `PATTERNS` or `PLACES` to add one."""

from truce_jax.claims.patterns import PATTERNS, Claim, Pattern, added_names, all_claims
from truce_jax.claims.places import PLACES, THIRDS, WHOLE, Place

__all__ = ["PATTERNS", "PLACES", "THIRDS", "WHOLE", "Claim", "Pattern", "Place"]
__all__ += ["added_names", "all_claims"]
