"""A study's figures in plain words, for the report, the app and the command line."""

import math
from collections.abc import Sequence
from typing import Any

from roadroute.routing.edits import Edit

ASSUMPTION = "Times are free-flow, with no congestion: real delays at busy hours will be longer."


def number(value: float | None) -> str:
    """Whole numbers, but a decimal or two where that is all there is."""
    if value is None or math.isnan(value):
        return "none"
    if abs(value) >= 10 or value == round(value):
        return f"{round(value):,}"
    return f"{value:.{1 if abs(value) >= 1 else 2}f}"


def duration(seconds: float | None) -> str:
    if seconds is None or math.isnan(seconds):
        return "none"
    minutes, rest = divmod(round(abs(seconds)), 60)
    text = f"{minutes:,} min {rest} s".removeprefix("0 min ").removesuffix(" 0 s")
    return f"-{text}" if seconds <= -0.5 else text


def figures(summary: dict[str, Any]) -> dict[str, str]:
    """A study's summary as label and text."""
    rows = {
        "Trips studied": number(summary["trips"]),
        "Trips unchanged": number(summary["unchanged"]),
        "Trips delayed": number(summary["delayed"]),
        "Trips made faster": number(summary["faster"]),
        "Trips cut off": number(summary["cut_off"]),
        "Trips with no route even before": number(summary["invalid"]),
        "Extra hours of travel, in all": number(summary["added_vehicle_hours"]),
        "Extra kilometres, in all": number(summary["added_vehicle_km"]),
        "Typical delay (median)": duration(summary["median_delay_s"]),
        "Nine in ten delays are within": duration(summary["p90_delay_s"]),
        "Worst delay": duration(summary["worst_delay_s"]),
    }
    return (
        rows
        if summary["cost"] is None
        else rows | {"Cost at the rates given": number(summary["cost"])}
    )


def cover_figures(summary: dict[str, float], minutes: float) -> dict[str, str]:
    return {
        "People in the zones": number(summary["people"]),
        f"Within {minutes:g} minutes before": number(summary["covered_before"]),
        f"Within {minutes:g} minutes after": number(summary["covered_after"]),
        "People who lose cover": number(summary["lost_cover"]),
        "People who gain cover": number(summary["gained_cover"]),
        "People whose nearest facility changes": number(summary["changed_facility"]),
    }


def verdict(summary: dict[str, Any]) -> str:
    """The study in a sentence or two."""
    trips = f"{number(summary['trips'])} {'synthetic ' * (summary['demand'] == 'synthetic')}trips"
    if not summary["delayed"]:
        delayed = f"None of the {trips} is delayed."
    else:
        share = summary["delayed"] / summary["trips"]
        delayed = (
            f"Of {trips}, {number(summary['delayed'])} ({share:.{int(share < 0.1)}%}) take longer, "
            f"typically by {duration(summary['median_delay_s'])}."
        )
    faster = f" {number(summary['faster'])} get faster." if summary["faster"] else ""
    cut_off = (
        f"{number(summary['cut_off'])} can no longer be made."
        if summary["cut_off"]
        else "None is cut off."
    )
    return f"{delayed}{faster} {cut_off}"


def delay_band(from_s: float, to_s: float) -> str:
    if math.isnan(to_s):
        return f"Over {duration(from_s)}"
    return f"{duration(from_s)} to {duration(to_s)}" if from_s else f"Under {duration(to_s)}"


def action(edit: Edit) -> str:
    """What an edit does."""
    speed = (
        f"{edit.speed_kmh:g} km/h" if edit.speed_kmh else f"{edit.speed_factor or 1:.0%} of usual"
    )
    words = {
        "close": "Closed",
        "slow": f"Speed set to {speed}",
        "ban_turn": "Turn banned",
        "two_way": "Made two-way",
        "reverse": "One-way reversed",
    }
    is_one_way = edit.direction != "both" and edit.action in ("close", "slow")
    return words[edit.action] + " in one direction" * is_one_way


def least_harm(summaries: Sequence[dict[str, Any]]) -> str:
    """Which of several studies is least bad: first by trips cut off, then by added time."""
    harms = [(summary["cut_off"], summary["added_vehicle_hours"]) for summary in summaries]
    best = [s["scenario"] for s, harm in zip(summaries, harms, strict=True) if harm == min(harms)]
    return f"Least harm: {' and '.join(best)} (fewest trips cut off, then least extra time)."


def cover_verdict(summary: dict[str, float], minutes: float, direction: str) -> str:
    """Cover in a sentence or two."""
    before, after = (
        f"{summary[f'covered_{when}'] / (summary['people'] or 1):.1%}"
        for when in ("before", "after")
    )
    can = "can be reached from" if direction == "from" else "can reach"
    return (
        f"{after} of {number(summary['people'])} people {can} a facility within "
        f"{minutes:g} minute{'s' * (minutes != 1)}."
        + f" Before the changes it was {before}."
        * (before != after)
    )


def stranded_by_street(stranded: Any) -> Any:
    """The `length_m` of stranded stretches for each `name` and `problem`, longest first."""
    named = stranded.assign(name=stranded["name"].fillna("Unnamed roads"))
    totals = named.groupby(["name", "problem"], as_index=False)["length_m"].sum()
    return totals.sort_values("length_m", ascending=False)
