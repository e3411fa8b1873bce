"""`truce_jax.caption`: `Captioner.caption` with the bundled model, which is loaded once.

>>> print(caption([3, 4, 5, 6], name="Load", unit="%"))
Load rose 3 percentage points, from 3% at row 0 to 6% at row 3, ending at its highest value.
"""

from truce_jax.captioning.captioner import Captioner

caption = Captioner.load().caption
