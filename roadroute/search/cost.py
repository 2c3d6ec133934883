"""The layout of a cost: two fields in one int64, which add and compare together.

The primary field, in the high bits, is what a search minimises. The secondary breaks ties, and
gives a matrix of times its distances for nothing.
"""

SHIFT = 30
FIELD = (1 << SHIFT) - 1
# No path costs this much, and any two costs add up without overflow.
INFINITE = 2 << (2 * SHIFT)
# A closed arc. It lies well past `INFINITE`, so that a seed's negative cost cannot reopen it.
CLOSED = 3 << (2 * SHIFT)
