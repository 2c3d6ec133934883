"""The Closures page: change the roads, and see who is delayed and where the traffic goes."""

from functools import partial

import streamlit as st

import roadroute as rr
from roadroute.maps import studies as draw
from roadroute.maps.drawing import Drawing
from roadroute.maps.layers import stacked
from roadroute.maps.scenarios import scenario_taken
from roadroute.web.map_view import drawer, map_events, show_map
from roadroute.web.planning.downloads import study_downloads
from roadroute.web.planning.figures import add_styles
from roadroute.web.planning.inputs import trips_panel
from roadroute.web.planning.options import options_view
from roadroute.web.planning.plan import Example, Plan, plan_of
from roadroute.web.planning.results import QUESTIONS, headline
from roadroute.web.planning.tools import sketch_layers, tool_bar, tool_of, use_tool
from roadroute.web.pointing import look_at_layer
from roadroute.web.scenario_panel import scenario_panel
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, say

OPTIONS = "Compare options"
WARMING = "Routing today's trips. The very first time takes up to half a minute."


def show(visit: Visit) -> None:
    """Handle the clicks, study the scenario, then draw the map, the panel and the drawer."""
    add_styles()
    plan, tool = plan_of(visit), tool_of(visit)
    for event in map_events():
        use_tool(visit, tool, event)
    tab = st.session_state.get("study_tab", "Traffic")

    study, layers = None, []
    result = st.sidebar.container()
    if visit.scenario.edits:
        with result, st.spinner("Routing every trip", show_time=True), visit.reporting():
            study = visit.remember("study", *plan.study_of(visit.scenario))
            layers = visit.remember("study layers", (study, tab), partial(_layers, study, tab))
    show_map(visit, [*layers, *sketch_layers(tool)])
    tool_bar(visit, tool)

    with result:
        if study:
            headline(study)
            study_downloads(plan, {plan.name_of(visit.scenario): visit.scenario}, "Download report")
    with st.sidebar:
        scenario_panel(visit, "None yet. Click a road, or open a layer such as a flood outline.")
        trips_panel(plan, rates=True)
    with drawer():
        if study or plan.options:
            _tabs(visit, plan, study, tab)
        else:
            _invitation(visit, plan.example)
    if not visit.scenario.edits:
        # Route the trips as they go today while the visitor reads, so the first click is quick.
        with result, st.spinner(WARMING), visit.reporting():
            visit.remember("study", *plan.study_of(visit.scenario))


def _layers(study: "rr.Study", tab: str) -> list[Drawing]:
    parts, title = QUESTIONS.get(tab, QUESTIONS["Traffic"]).draw(study)
    return stacked([*parts, scenario_taken(study.router)], title)


def _tabs(visit: Visit, plan: Plan, study: "rr.Study | None", tab: str) -> None:
    names = [*QUESTIONS, OPTIONS]
    choice = bound("tab_of_study", tab, partial(st.session_state.__setitem__, "study_tab"))
    with st.tabs(names, default=tab, **choice)[names.index(tab)]:
        if tab == OPTIONS:
            options_view(visit, plan)
        elif study:
            QUESTIONS[tab].tell(study)
        else:
            say("Change a road to see what it does.")


def _invitation(visit: Visit, example: Example | None) -> None:
    with st.container(key="start"):
        say("What happens if a road closes?", "title")
        st.text(
            "Click a road on the map. You will see who is delayed, who is cut off and which "
            "streets take the traffic, and get a report to hand in."
        )
        if example:
            st.button(
                "Try it: close the Elqui bridge",
                type="primary",
                icon=":material/play_arrow:",
                on_click=_open_example,
                args=(visit, example),
            )


def _open_example(visit: Visit, example: Example) -> None:
    visit.edit(example.scenario)
    with visit.reporting():
        roads = visit.remember("study", *plan_of(visit).study_of(visit.scenario)).changed_roads
        look_at_layer(visit, draw.most_changed(roads))
