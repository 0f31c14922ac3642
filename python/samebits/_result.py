"""The object that every study returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas


@dataclass(eq=False, repr=False)
class Result:
    """A study's results. Names and units are those of the command's files."""

    summary: dict[str, Any] = field(default_factory=dict)
    """The summary, with the same keys as the command's JSON."""
    tables: dict[str, dict[str, NDArray[Any]]] = field(default_factory=dict)
    """Each table's columns. Times are datetime64[ns] in UTC, and an empty value is NaN."""
    maps: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    """Each map as an array of shape (rows, columns), with north at the top. NaN is no data."""
    grid: dict[str, Any] | None = None
    """The maps' georeferencing, under the keys columns, rows, west, south, cell and crs."""

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """A table, by default the first, as a DataFrame whose times are in UTC."""
        import pandas

        name = next(iter(self.tables), "") if table is None else table
        if name not in self.tables:
            held = (
                ", ".join(self.tables) or "none: it was not asked for rows, or wrote them to a file"
            )
            raise ValueError(f"there is no such table; this result has {held}")
        return pandas.DataFrame(
            {
                key: pandas.to_datetime(values, utc=True) if values.dtype.kind == "M" else values
                for key, values in self.tables[name].items()
            }
        )

    def __repr__(self) -> str:
        return f"Result(summary={{…}}, tables={list(self.tables)}, maps={list(self.maps)})"
