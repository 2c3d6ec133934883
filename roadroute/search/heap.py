"""A 4-ary min-heap on two arrays. The caller keeps its size."""

from roadroute.arrays import Array
from roadroute.search.cost import INFINITE
from roadroute.search.jit import inlined, u64

SPARE_SLOTS = 5

_ONE, _TWO = u64(1), u64(2)


@inlined
def push(keys: Array, items: Array, size: int, key: int, item: int) -> None:
    """Among equal keys the newest comes first, which sends A* down one of several equal paths."""
    slot = u64(size)
    while slot:
        parent = (slot - _ONE) >> _TWO
        if keys[parent] < key:
            break
        keys[slot], items[slot] = keys[parent], items[parent]
        slot = parent
    keys[slot], items[slot] = key, item


@inlined
def pop(keys: Array, items: Array, size: int) -> None:
    """Drop the first item: move the hole down to a leaf, and fill it with the last item.

    Slots past the end are made huge, so that four children always compare, with no branch.
    """
    last = u64(size) - _ONE
    key, item = keys[last], items[last]
    keys[last] = keys[last + _ONE] = keys[last + _TWO] = 3 * INFINITE
    slot, child = u64(0), _ONE
    while child < last:
        a, b, c, d = keys[child], keys[child + _ONE], keys[child + _TWO], keys[child + _TWO + _ONE]
        left, right, left_key, right_key = u64(b < a), _TWO + u64(d < c), min(a, b), min(c, d)
        least = child + left + (right - left) * u64(right_key < left_key)
        keys[slot], items[slot] = min(left_key, right_key), items[least]
        slot, child = least, (least << _TWO) + _ONE
    if last:
        push(keys, items, slot, key, item)
