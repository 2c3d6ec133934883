"""Times and distances, as people say them."""

UNITS = {"km": "Kilometres", "mi": "Miles"}
METRES_PER_MILE = 1609.344
METRES_PER_FOOT = 0.3048


def duration(seconds: float) -> str:
    """`45 s`, `3 min 20 s`, `18 min` or `1 h 5 min`."""
    whole = round(seconds)
    if whole < 600:
        parts = zip(divmod(whole, 60), ("min", "s"), strict=True)
    else:
        parts = zip(divmod(round(seconds / 60), 60), ("h", "min"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def distance(metres: float, units: str) -> str:
    """`850 m` or `12.3 km`; in miles, `300 ft` or `7.6 mi`."""
    if units == "mi":
        miles = metres / METRES_PER_MILE
        return f"{metres / METRES_PER_FOOT:.0f} ft" if miles < 0.1 else f"{miles:,.1f} mi"
    return f"{metres:.0f} m" if round(metres) < 1000 else f"{metres / 1000:,.1f} km"


def area(km2: float, units: str) -> str:
    """`12.3 km²` or `4.7 sq mi`."""
    return f"{km2 * 1e6 / METRES_PER_MILE**2:,.1f} sq mi" if units == "mi" else f"{km2:,.1f} km²"


def sign(change: float) -> str:
    """What to write before the size of a change."""
    return "\N{MINUS SIGN}" if change < 0 else "+"
