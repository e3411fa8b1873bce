"""What each pattern means. `PATTERNS` has one record for each pattern: add to it to add one."""

from truce_jax.claims.patterns import PATTERNS, Claim, Pattern, all_claims
from truce_jax.claims.places import STRETCHES, THIRDS, WHOLE

__all__ = ["PATTERNS", "STRETCHES", "THIRDS", "WHOLE", "Claim", "Pattern", "all_claims"]
