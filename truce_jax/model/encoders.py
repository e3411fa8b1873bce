"""The baselines' series encoders (§5.1): [B, T] -> [B, C], the size of a program's embedding."""

import jax
import jax.numpy as jnp
from flax import nnx

from truce_jax.model import lstm
from truce_jax.model.spec import ModelSpec
from truce_jax.model.views import MODULE_TYPES, VIEWS, as_floats, views

_CONV_BINS = 4  # pooling over the whole series would lose where things happen


class DenseEncoder(nnx.Module):
    """Reads the values or, for the kind "fft", the real and imaginary parts of their spectrum."""

    def __init__(self, spec: ModelSpec, rngs: nnx.Rngs):
        self.length, self.fourier, size = spec.series_length, spec.kind == "fft", spec.encoder_size
        self.views = _views_of(spec)
        inputs = 2 * (self.length // 2 + 1) if self.fourier else self.length
        self.layers = nnx.Sequential(
            nnx.Linear(inputs * (1 + len(self.views)), size, rngs=rngs),
            jax.nn.relu,
            nnx.Linear(size, size, rngs=rngs),
            jax.nn.relu,
            nnx.Linear(size, 2 * spec.module_embedding, rngs=rngs),
        )

    def __call__(self, series: jax.Array, lengths: jax.Array | None) -> jax.Array:
        # Evenly spaced values: every other one, from a series twice as long (§5.2).
        rows = jnp.arange(self.length)[None] * _lengths(series, lengths)[:, None] // self.length
        values = _channels(jnp.take_along_axis(series, rows, axis=1), None, self.views).mT
        if self.fourier:
            spectrum = jnp.fft.rfft(values, norm="ortho")
            values = jnp.concatenate([spectrum.real, spectrum.imag], axis=-1)
        return self.layers(values.reshape(len(values), -1))


class LstmEncoder(nnx.Module):
    """An LSTM over the values. The paper repeats each into a vector: the same linear map."""

    def __init__(self, spec: ModelSpec, rngs: nnx.Rngs):
        self.views = _views_of(spec)
        self.from_value = nnx.Linear(1 + len(self.views), 4 * spec.encoder_size, rngs=rngs)
        self.recurrent = lstm.recurrent_weights(rngs, spec.encoder_size)
        self.output = nnx.Linear(spec.encoder_size, 2 * spec.module_embedding, rngs=rngs)

    def __call__(self, series: jax.Array, lengths: jax.Array | None) -> jax.Array:
        valid = jnp.arange(series.shape[1])[:, None] < _lengths(series, lengths)[None]
        inputs = self.from_value(_channels(series, lengths, self.views).swapaxes(0, 1))
        return self.output(lstm.last_hidden(self.recurrent[...], inputs, valid))


class ConvEncoder(nnx.Module):
    """Two convolutions, averaged over each quarter of the series."""

    def __init__(self, spec: ModelSpec, rngs: nnx.Rngs):
        size, self.views = spec.encoder_size, _views_of(spec)
        self.first = nnx.Conv(1 + len(self.views), size, 3, rngs=rngs)
        self.second = nnx.Conv(size, size, 3, rngs=rngs)
        self.output = nnx.Linear(_CONV_BINS * size, 2 * spec.module_embedding, rngs=rngs)

    def __call__(self, series: jax.Array, lengths: jax.Array | None) -> jax.Array:
        channels = _channels(series, lengths, self.views)
        positions, lengths = jnp.arange(series.shape[1])[None], _lengths(series, lengths)[:, None]
        valid = (positions < lengths)[..., None]
        hidden = jax.nn.relu(self.first(channels * valid))
        hidden = jax.nn.relu(self.second(hidden * valid))
        bins = jax.nn.one_hot(positions * _CONV_BINS // lengths, _CONV_BINS)  # padding has none
        pooled = jnp.einsum(
            "btq,btc->bqc", bins / jnp.maximum(bins.sum(1, keepdims=True), 1), hidden
        )
        return self.output(pooled.reshape(len(series), -1))


ENCODERS = {"fc": DenseEncoder, "lstm": LstmEncoder, "conv": ConvEncoder, "fft": DenseEncoder}


def _views_of(spec: ModelSpec) -> tuple[int, ...]:
    """The numbers of the views that an encoder reads: those that the pattern modules would."""
    read = {view for kind in spec.module_types for view in MODULE_TYPES[kind]}
    return tuple(n for n, view in enumerate(VIEWS) if spec.encoder_views and view in read)


def _channels(series: jax.Array, lengths: jax.Array | None, read: tuple[int, ...]) -> jax.Array:
    """[B, T, 1 + views]: the standardised values, and then those views."""
    last = _lengths(series, lengths)[:, None] - 1
    rows = jnp.minimum(jnp.arange(series.shape[1])[None], last)
    values = jnp.take_along_axis(as_floats(series), rows, axis=1)
    seen = views(values.T, max(read, default=0) + 1)
    return jnp.stack([(values - 50) / 20, *(seen[n].T for n in read)], axis=-1)


def _lengths(series: jax.Array, lengths: jax.Array | None) -> jax.Array:
    return jnp.full(len(series), series.shape[1]) if lengths is None else lengths
