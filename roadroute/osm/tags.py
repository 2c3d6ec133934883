"""The tags of many objects, stored once for each distinct `key=value`."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, items_of, offsets, owners


class Tags(NamedTuple):
    """Object i has the tags `keys[p]=values[p]` for each p in `pairs[first[i]:first[i + 1]]`."""

    first: Array
    pairs: Array
    keys: list[str]
    values: list[str]

    @classmethod
    def from_dicts(cls, objects: Iterable[Mapping[str, str]]) -> "Tags":
        codes: dict[tuple[str, str], int] = {}
        counts, pairs = [], []
        for tags in objects:
            counts.append(len(tags))
            pairs += [codes.setdefault(pair, len(codes)) for pair in tags.items()]
        return cls(
            offsets(np.array(counts, np.int64)),
            np.array(pairs, np.int32),
            [key for key, _ in codes],
            [value for _, value in codes],
        )

    def of(self, row: int) -> dict[str, str]:
        pairs = self.pairs[self.first[row] : self.first[row + 1]].tolist()
        return {self.keys[pair]: self.values[pair] for pair in pairs}

    def take(self, rows: Array) -> "Tags":
        items, _ = items_of(self.first, rows)
        return self._replace(first=offsets(np.diff(self.first)[rows]), pairs=self.pairs[items])

    def column(self, key: str) -> Array:
        """Each object's value for one key, or None."""
        held = np.array([name == key for name in self.keys], bool)[self.pairs]
        column = np.full(len(self.first) - 1, None, object)
        column[owners(self.first)[held]] = np.array(self.values, object)[self.pairs[held]]
        return column

    def names(self) -> Array:
        """Each object's name, else its number, else None."""
        name = self.column("name")
        return np.where(name.astype(bool), name, self.column("ref"))

    def kinds(self, matters: Callable[[str], object]) -> tuple[list[dict[str, str]], Array]:
        """The distinct sets of the tags whose keys matter, and the set of each object.

        A city has few of them, so rules in plain Python can afford to read each one.
        """
        kept = {key for key in set(self.keys) if matters(key)}
        marks = np.random.default_rng(0).integers(2**64, size=len(self.keys), dtype=np.uint64)
        marks *= np.array([key in kept for key in self.keys], np.uint64)
        sums = np.concatenate((np.zeros(1, np.uint64), np.cumsum(marks[self.pairs])))
        _, examples, kind = np.unique(
            np.diff(sums[self.first]), return_index=True, return_inverse=True
        )
        return [{k: v for k, v in self.of(row).items() if k in kept} for row in examples], kind
