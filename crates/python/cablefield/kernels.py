"""One edge: heat kernels, chances of staying in a band, and bridges. All broadcast."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core
from cablefield.arguments import Reals, reals
from cablefield.seeds import seed_or_fresh

#: Long arrays go by in pieces of this size, between which Ctrl-C is heard.
_PIECE = 1 << 16


def _broadcast(function: Callable[[Sequence[Reals]], Reals], *inputs: ArrayLike) -> Any:
    operands: list[Any] = [*(reals("an argument", own) for own in inputs), None]
    flags: Any = ["external_loop", "buffered", "zerosize_ok"]
    with np.nditer(operands, flags, buffersize=_PIECE) as pieces:
        for *columns, out in pieces:
            out[...] = function(columns)
        result = pieces.operands[-1]
    return result[()]


def log_circle_kernel(t: ArrayLike, x: ArrayLike) -> Any:
    """ln p_t(x), for Brownian motion on the circle: the Villain weight of an edge.

    >>> float(np.exp(log_circle_kernel(1000.0, 0.7)).round(6))
    0.159155
    """
    return _broadcast(_core.log_circle_kernel, t, x)


def half_circle_survival(t: ArrayLike, a: ArrayLike, b: ArrayLike) -> Any:
    """The chance that a circle bridge from a to b in time t keeps the sign of cos θ.

    >>> half_circle_survival(1.33, 0.0, [0.0, 3.0]).round(6).tolist()
    [0.951063, 0.0]
    """
    return _broadcast(_core.half_circle_survival, t, a, b)


def band_survival(t: ArrayLike, x: ArrayLike, y: ArrayLike, width: ArrayLike) -> Any:
    """The chance that a bridge from x to y in time t stays between 0 and `width`.

    >>> float(band_survival(2.0, 0.5, 1.0, np.inf).round(6))
    0.393469
    """
    return _broadcast(_core.band_survival, t, x, y, width)


def circle_bridge(
    a: ArrayLike, b: ArrayLike, t: ArrayLike, times: ArrayLike, seed: int | None = None
) -> Any:
    """The angles at `times` of a bridge on the circle from a to b in time t.

    All four broadcast. Each element of a, b and t together is one independent bridge,
    and all the times that meet it lie on one path. So a column of ends and a row of
    times give a path in each row.

    >>> circle_bridge([[0.0], [1.0]], 3.0, 2.0, [0.0, 0.5, 2.0], seed=1).shape
    (2, 3)
    """
    return _bridges(True, (a, b, t), times, seed)


def line_bridge(
    a: ArrayLike, b: ArrayLike, t: ArrayLike, times: ArrayLike, seed: int | None = None
) -> Any:
    """As `circle_bridge`, on the line."""
    return _bridges(False, (a, b, t), times, seed)


def _bridges(
    on_circle: bool, ends: Sequence[ArrayLike], times: ArrayLike, seed: int | None
) -> Any:
    table = np.stack(np.broadcast_arrays(*(reals("a, b, t", own) for own in ends)), -1)
    own = table.shape[:-1]
    times = reals("the times", times)
    try:
        shape = np.broadcast_shapes(own, times.shape)
    except ValueError:
        raise ValueError(
            f"bridges of shape {own} do not broadcast with times of shape "
            f"{times.shape}: for a path in each row, give the ends as a[:, None]"
        ) from None
    if 0 in shape:
        return np.empty(shape)
    # The axes along which bridges differ go first, and those along a path last.
    padded = (1,) * (len(shape) - len(own)) + own
    order = sorted(range(len(shape)), key=lambda axis: padded[axis] == 1)
    rows = np.broadcast_to(times, shape).transpose(order)
    table = table.reshape(-1, 3)
    values = _core.bridges(
        on_circle, table, rows.reshape(len(table), -1), seed_or_fresh(seed)
    )
    return values.reshape(rows.shape).transpose(np.argsort(order).tolist())[()]
