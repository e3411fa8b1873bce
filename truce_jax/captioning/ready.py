"""`truce_jax.caption`: `Captioner.caption` with the bundled model, which is loaded once.

>>> print(caption([3, 4, 4, 5, 9, 14, 8, 5, 4, 4, 3], name="Load", detail="brief"))
Load rose 4.7-fold, from 3 at row 0 to a peak of 14 at row 5, then fell to 3 at row 10, ...
"""

from truce_jax.captioning.captioner import Captioner

caption = Captioner.load().caption
