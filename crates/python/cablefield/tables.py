"""What all results share: rows that print, show in a notebook, and go to pandas."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def rows_of(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """A dict for each row of these columns."""
    cells = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]


class Table:
    """Rows that print, show in a notebook, and go to pandas."""

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        raise NotImplementedError

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        """The rows for people, and the lines below them."""
        raise NotImplementedError

    def to_pandas(self) -> pd.DataFrame:
        """The rows as a tidy data frame."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def _cells(self) -> list[list[str]]:
        rows = self._shown()[0]
        # Models of one table may have different numbers.
        names = list(dict.fromkeys(name for row in rows for name in row))
        cells = [[str(row.get(name, "")) for name in names] for row in rows]
        return [names, *cells] if rows else []

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join(lines + self._shown()[1])

    def _repr_html_(self) -> str:
        def marked(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        tagged = enumerate(self._cells())
        rows = (f"<tr>{marked('td' if k else 'th', row)}</tr>" for k, row in tagged)
        return f"<table>{''.join(rows)}</table>{marked('p', self._shown()[1])}"
