"""World knowledge and wording, read from TOML files (§4.2)."""

from narrative.domains.domain import Domain, ManualRule, label_key
from narrative.domains.loading import load_domain
from narrative.domains.starter import starter_domain

__all__ = ["Domain", "ManualRule", "label_key", "load_domain", "starter_domain"]
