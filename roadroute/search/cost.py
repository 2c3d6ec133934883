"""The layout of a cost: three fields in one int64, which add and compare together.

    | level: 3 bits | primary: 30 bits | secondary: 30 bits |

The primary field is what a search minimises, and the secondary breaks ties. The level keeps
through trips off restricted roads. A trip reaches level 1 when it is first on a public road,
and leaving a restricted road for a public one adds a level. So a trip may leave the restricted
roads that it starts on and enter them again to end there, but leaving again makes `INFINITE`.
"""

SHIFT = 30
FIELD = (1 << SHIFT) - 1
LEVEL = 1 << (2 * SHIFT)
INFINITE = 2 * LEVEL
BELOW_LEVEL = LEVEL - 1
# A closed arc. It lies well past `INFINITE`, so that a seed's negative cost cannot reopen it.
CLOSED = 3 * LEVEL
