"""Data parallelism: each device holds the whole model and one shard of the batch."""

import contextlib
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from narrative.errors import InputError


class Devices:
    """Every host's devices, in the order of their processes."""

    def __init__(self) -> None:
        row = sorted(jax.devices(), key=lambda device: device.process_index)
        mesh = Mesh(np.array(row), ("batch",))
        self.count = len(row)
        self.replicated = NamedSharding(mesh, PartitionSpec())
        self._split = NamedSharding(mesh, PartitionSpec("batch"))
        own = [i for i, device in enumerate(row) if device.process_index == jax.process_index()]
        self.own_shards = slice(own[0], own[-1] + 1)  # the ones that this process feeds

    def replicate(self, tree: Any) -> Any:
        """Copies arrays that every process holds to every device."""
        return jax.make_array_from_process_local_data(self.replicated, jax.tree.map(np.array, tree))

    def shard(self, tree: Any) -> Any:
        """Splits this process's rows of each array over its devices."""
        return jax.make_array_from_process_local_data(self._split, tree)


def join_hosts(coordinator: str, process_count: int, process_id: int) -> None:
    """Makes this process one of several. It must come before any other use of JAX."""
    host, _, port = coordinator.rpartition(":")
    if not host or not port.isdecimal() or not 0 <= process_id < process_count:
        raise InputError(
            "To train on several hosts, give each the same --coordinator=HOST:PORT (the first "
            "host's address) and --process_count=N, and its own --process_id from 0 to N - 1."
        )
    jax.config.update("jax_enable_preemption_service", False)  # It would swallow SIGTERM.
    jax.distributed.initialize(
        coordinator,
        process_count,
        process_id,
        coordinator_bind_address=coordinator,  # The default listens on every interface.
        cluster_detection_method="deactivate",
    )
    # CPU hosts have only 30 s to meet for their first exchange, and loading data can take longer.
    wait_for_all_hosts()


def is_writer() -> bool:
    """Whether this is the one process that validates, and writes logs and checkpoints."""
    return jax.process_index() == 0


def on_any_host(condition: bool) -> bool:
    """Waits until every process has called it."""
    if jax.process_count() == 1:
        return condition
    devices = Devices()  # the training step's own group, so that it finds the hosts connected
    votes = devices.shard(np.full(jax.local_device_count(), condition, np.int32))
    return bool(jax.jit(jnp.max, out_shardings=devices.replicated)(votes))


def wait_for_all_hosts() -> None:
    on_any_host(False)


@contextlib.contextmanager
def failing_together() -> Iterator[None]:
    """Waits for all hosts to end the block. If one met bad input, they all stop."""
    try:
        yield
    except (InputError, OSError):
        on_any_host(True)
        raise
    if on_any_host(False):
        raise InputError(f"Process {jax.process_index()} stops, since another could not start.")
