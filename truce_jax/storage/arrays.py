"""Trees of device arrays as flat, named NumPy arrays, which belong to no device."""

from typing import Any

import jax
import numpy as np

from narrative.errors import InputError

Arrays = dict[str, np.ndarray]


def to_arrays(tree: Any) -> Arrays:
    """Copies of the leaves, under names such as "decoder/embedding/embedding"."""
    return {_name(path): np.array(leaf) for path, leaf in jax.tree.leaves_with_path(tree)}


def from_arrays(template: Any, arrays: Arrays, source: object) -> Any:
    """`template` with its leaves taken from `arrays`, which were read from `source`."""
    expected = {_name(path): leaf.shape for path, leaf in jax.tree.leaves_with_path(template)}
    found = {name: array.shape for name, array in arrays.items()}
    if odd := sorted({name for name, _ in expected.items() ^ found.items()}):
        raise InputError(
            f"{source}: the array {odd[0]} is {found.get(odd[0], 'absent')} in the checkpoint and "
            f"{expected.get(odd[0], 'absent')} by the config and the vocabulary. If either was "
            "edited, restore it. Otherwise train again in a new work directory."
        )
    return jax.tree.map_with_path(lambda path, _: arrays[_name(path)], template)


def _name(path: tuple[Any, ...]) -> str:
    # NNX keeps each array one level down, in a variable's `value`.
    return jax.tree_util.keystr(path, simple=True, separator="/").removesuffix("/value")
