"""Made-up logs of a web shop's server, for the benchmark and for planted troubles."""

from collections.abc import Iterator

import numpy as np

START = np.datetime64("2024-03-04T00:00:00", "ms")  # a Monday
_USERS = [a + b + c for a in "bdgklmnprst" for b in ("a", "ori", "eli") for c in ("n", "s", "x")]
# A message's share of the lines, level, source and text.
_MESSAGES = (
    (30, "INFO", "shop.web.Router", "GET /items/{n} from {ip} took {ms} ms"),
    (15, "INFO", "shop.web.Router", "POST /carts/{uuid} from {ip} took {ms} ms"),
    (12, "DEBUG", "shop.db.Pool", "Lent connection {ms} to request {uuid}, waiting={small}"),
    (10, "INFO", "shop.auth.Sessions", "Session opened for user {user} from {ip} port {n}"),
    (10, "INFO", "shop.auth.Sessions", "Session {hex} closed after {ms} seconds"),
    (
        8,
        "INFO",
        "shop.cache.Store",
        "Evicted block blk_{n} ({ms}.{small} KB) from /var/cache/{hex}",
    ),
    (6, "INFO", "shop.pay.Gateway", "Order {n} was paid by card: amount={ms}.{small} id={uuid}"),
    (4, "INFO", "shop.mail.Sender", "Sent the receipt for order {n} to {user}@example.org"),
    (3, "WARN", "shop.db.Pool", "Slow query on table orders_{small}: {n} rows in {ms} ms"),
    (1.5, "WARN", "shop.auth.Sessions", "Wrong password for user {user} from {ip}"),
    (0.5, "ERROR", "shop.pay.Gateway", "Card declined for order {n} with code {small}"),
)


def traffic(random: np.random.Generator, lines: int, days: int) -> np.ndarray:
    """Times in order: busy by day, quieter at weekends, and each day a little different."""
    hours = np.arange(days * 24)
    weights = 1.15 + np.sin((hours % 24 - 8) * np.pi / 12)
    weights *= np.where(hours // 24 % 7 > 4, 0.5, 1) * random.lognormal(0, 0.15, days).repeat(24)
    chosen = random.choice(hours, lines, p=weights / weights.sum())
    return START + np.sort(chosen * 3_600_000 + random.integers(3_600_000, size=lines))


def ordinary_lines(random: np.random.Generator, times: np.ndarray) -> Iterator[str]:
    """A line in log4j's layout for each time, with fresh ids and addresses."""
    shares = np.array([message[0] for message in _MESSAGES])
    for first in range(0, len(times), 50_000):
        some = times[first : first + 50_000]
        kinds = random.choice(len(shares), len(some), p=shares / shares.sum()).tolist()
        numbers = (
            random.lognormal((9, 4, 1, 3), (2, 1.5, 1, 1), (len(some), 4)).astype(int).tolist()
        )
        for time, kind, (n, ms, small, thread) in zip(
            some.astype(str), kinds, numbers, strict=True
        ):
            _, level, source, text = _MESSAGES[kind]
            key = random.bytes(16).hex()
            message = text.format(
                n=n,
                ms=ms,
                small=small,
                hex=key[:12],
                uuid=f"{key[:8]}-{key[8:12]}-{key[12:16]}-{key[16:20]}-{key[20:]}",
                ip=f"10.{n % 256}.{ms % 256}.{thread % 256}",
                user=_USERS[n % len(_USERS)],
            )
            yield line(time, level, source, message, thread)


def line(time: str, level: str, source: str, message: str, thread: int = 1) -> str:
    return f"{time[:10]} {time[11:19]},{time[20:23]} {level} [pool-{thread}] {source}: {message}\n"
