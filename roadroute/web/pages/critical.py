"""The Critical roads page: which single closure would do most harm."""

from concurrent.futures import wait
from functools import partial
from typing import Any

import streamlit as st

from roadroute.maps import studies as draw
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import stacked
from roadroute.routing.picking import road_edit
from roadroute.studies import wording
from roadroute.web.downloads import download_buttons
from roadroute.web.map_view import drawer, map_events, show_map, toolbar
from roadroute.web.planning.figures import add_styles
from roadroute.web.planning.inputs import trips_panel
from roadroute.web.planning.plan import Plan, plan_of
from roadroute.web.planning.ranking import Ranking
from roadroute.web.planning.results import headline
from roadroute.web.pointing import look_at_layer
from roadroute.web.scenario_panel import scenario_drawn, scenario_panel
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, say

MEASURES = {"added_hours": "Most delay", "cut_off_trips": "Most trips cut off"}
UNITS = {"added_hours": "extra hours", "cut_off_trips": "trips cut off"}
RANKED = "ranked"
MOST_SHOWN, MOST_FRAMED = 1500, 50


def show(visit: Visit) -> None:
    """Rank the roads when asked to, and close the one that is clicked."""
    add_styles()
    plan = plan_of(visit)
    ranking: Ranking | None = st.session_state.get("ranking")
    if ranking and (ranking.network, ranking.demand) != (visit.network, plan.trips.demand):
        ranking = st.session_state["ranking"] = None
    measure = st.session_state.get("measure", "added_hours")

    worst = None
    if ranking and ranking.roads.done():
        with visit.reporting():
            worst = visit.remember(
                "worst roads", (ranking.roads, measure), partial(_worst, visit, ranking, measure)
            )
    for event in map_events():
        if ranking and worst is not None and event.layer == RANKED:
            _close(visit, ranking, worst.iloc[[event.item]])
    show_map(visit, _layers(visit, plan, worst, measure))
    hint = "Click a ranked road, on the map or in the table, to close it."
    with toolbar(visit, "Rank the roads to see them here." if worst is None else hint):
        if worst is not None:
            st.segmented_control(
                "Rank by",
                list(MEASURES),
                default=measure,
                format_func=MEASURES.__getitem__,
                required=True,
                label_visibility="collapsed",
                **bound("rank_by", measure, partial(st.session_state.__setitem__, "measure")),
            )

    with st.sidebar:
        with st.container():
            if ranking and worst is not None:
                _panel(visit, plan, ranking)
        scenario_panel(visit, "None. Roads are ranked as they are today.")
        trips_panel(plan)
    with drawer():
        if ranking and worst is not None:
            _table(visit, ranking, worst, measure)
        else:
            _invitation(visit, plan, ranking)


def _worst(visit: Visit, ranking: Ranking, measure: str) -> Any:
    """The roads to show. The map moves to take in the first of them."""
    roads = ranking.roads.result()
    worst = roads[roads[measure] > 0].nlargest(MOST_SHOWN, measure)
    look_at_layer(visit, worst.iloc[:MOST_FRAMED], only_if_hidden=True)
    return worst


def _start(visit: Visit, plan: Plan) -> None:
    st.session_state["ranking"] = Ranking(visit.network, plan.trips.demand, visit.scenario)


def _close(visit: Visit, ranking: Ranking, road: Any) -> None:
    """Make the scenario that the road's figures stand for."""
    visit.edit(ranking.scenario.with_edit(road_edit(visit.network, int(road["road_id"].iloc[0]))))
    look_at_layer(visit, road, only_if_hidden=True)


def _layers(visit: Visit, plan: Plan, worst: Any, measure: str) -> list[Drawing]:
    parts, title = [scenario_drawn(visit)], ""
    if worst is not None:
        parts.insert(0, draw.ranked_roads(worst, worst[measure].to_numpy(), UNITS[measure], RANKED))
        title = "If it alone closed" + " (synthetic trips)" * (plan.trips is plan.synthetic)
    return stacked(parts, title)


def _invitation(visit: Visit, plan: Plan, ranking: Ranking | None) -> None:
    with st.container(key="start"):
        say("Which roads can the city least do without?", "title")
        st.text(
            "Each road is closed in turn, on top of any road changes of yours, and every trip "
            "that used it is routed again."
        )
        if not ranking or ranking.roads.done():
            start = partial(_start, visit, plan)
            st.button(
                "Rank the roads", type="primary", icon=":material/play_arrow:", on_click=start
            )
            return
        bar = st.empty()
        st.button("Stop", on_click=lambda: st.session_state.pop("ranking", None))
        while not ranking.roads.done():
            bar.progress(ranking.share_done, f"Closing each road in turn: {ranking.share_done:.0%}")
            wait([ranking.roads], 0.2)
        st.rerun()


def _panel(visit: Visit, plan: Plan, ranking: Ranking) -> None:
    if visit.scenario.edits and visit.scenario != ranking.scenario:
        headline(visit.remember("study", *plan.study_of(visit.scenario)))
        if st.button("Open the full study", type="primary", width="stretch"):
            st.switch_page(st.Page(lambda: None, title="Closures", url_path="closures"))
    roads, changes = ranking.roads.result(), len(ranking.scenario)
    in_force = f", with {changes:,} road change{'s' * (changes > 1)} in force" * bool(changes)
    say(f"All {len(roads):,} roads are ranked{in_force}. {wording.ASSUMPTION}")
    download_buttons("critical-roads", lambda _: roads, ("geojson", "csv"))
    if visit.scenario != ranking.scenario:
        st.button("Rank again, as the roads are now", on_click=_start, args=(visit, plan))


def _table(visit: Visit, ranking: Ranking, worst: Any, measure: str) -> None:
    # A long street is many roads with much the same figures, which would crowd out all others.
    streets = worst["name"].fillna(worst["way_id"].astype(str))
    listed, key = worst[~streets.duplicated()], f"ranked_by_{measure}"
    trips = "Synthetic trips" if ranking.demand.kind == "synthetic" else "Trips"
    figures = {
        "Extra hours if closed": listed["added_hours"],
        f"{trips} cut off": listed["cut_off_trips"],
        f"{trips} that use it": listed["flow"],
    }

    def close_chosen() -> None:
        for position, _ in st.session_state[key]["selection"]["cells"]:
            _close(visit, ranking, listed.iloc[[position]])

    shown = {
        "Street, at its worst point": listed["name"].fillna("Unnamed road"),
        "Kind": listed["highway"].str.replace("_", " "),
        **figures,
    }
    st.space("xxsmall")
    st.dataframe(
        {label: column.to_list() for label, column in shown.items()},
        height="stretch",
        hide_index=True,
        row_height=30,
        column_config={
            label: st.column_config.NumberColumn(format="%,.0f" if column.max() >= 100 else "%.2f")
            for label, column in figures.items()
        },
        key=key,
        on_select=close_chosen,
        selection_mode="single-cell",
    )
