"""The seed of a call that may not have been given one."""

from __future__ import annotations

from cablefield import _core
from cablefield.arguments import whole


def seed_or_fresh(seed: int | None) -> int:
    """The seed that was given, or one from the operating system."""
    if type(seed) is int and 0 <= seed < 2**64:
        return seed
    return _core.fresh_seed() if seed is None else whole("the seed", seed)
