"""The encoder-decoder baselines (§5.1), whose decoder reads the series itself."""

import jax
from flax import nnx

from truce_jax.model.decoder import Decoder
from truce_jax.model.encoders import ENCODERS
from truce_jax.model.inputs import Batch
from truce_jax.model.spec import ModelSpec


class EncoderDecoder(nnx.Module):
    def __init__(self, spec: ModelSpec, vocabulary_size: int, rngs: nnx.Rngs):
        self.spec = spec
        size = 2 * spec.module_embedding
        self.encoder = ENCODERS[spec.kind](spec, rngs)
        self.decoder = Decoder(spec, vocabulary_size, size, rngs)
        self.classifier = nnx.Linear(size, spec.program_count, rngs=rngs)

    def log_likelihood(self, batch: Batch) -> jax.Array:
        """log p(y|x). -> [B]."""
        encoded = self.encoder(batch.series, batch.lengths)
        return self.decoder.log_likelihood(batch.tokens, encoded[:, None])[:, 0]

    def log_keywords(self, batch: Batch) -> jax.Array:
        """The second task: which keyword label the series' caption has. -> [B, Z]."""
        return jax.nn.log_softmax(self.classifier(self.encoder(batch.series, batch.lengths)))

    def generate(
        self,
        series: jax.Array,
        lengths: jax.Array | None = None,
        key: jax.Array | None = None,
        top_p: float | jax.Array = 1.0,
    ) -> jax.Array:
        """The greedy caption or, with a key, a nucleus sample of words. -> [B, N]."""
        return self.decoder.generate(self.encoder(series, lengths), key, top_p)
