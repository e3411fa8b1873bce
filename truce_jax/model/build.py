"""From a spec to a freshly initialised model."""

from flax import nnx

from truce_jax.model.baselines import EncoderDecoder
from truce_jax.model.spec import PROGRAM_KINDS, ModelSpec
from truce_jax.model.truce import Truce

Model = Truce | EncoderDecoder


def build_model(spec: ModelSpec, vocabulary_size: int, seed: int = 0) -> Model:
    kind = Truce if spec.kind in PROGRAM_KINDS else EncoderDecoder
    return kind(spec, vocabulary_size, nnx.Rngs(seed))
