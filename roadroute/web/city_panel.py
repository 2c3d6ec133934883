"""The top of the panel: which city, which way of travelling, and how good its data is."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from roadroute import limits
from roadroute.errors import RoadrouteError
from roadroute.network.sources import SAMPLES
from roadroute.web.cities import City, downloaded_city, sample_city, uploaded_city
from roadroute.web.visit import Visit
from roadroute.web.widgets import bound, row, rows, say

PROFILE_LABELS = {
    "car": ":material/directions_car: Car",
    "bike": ":material/directions_bike: Bike",
    "foot": ":material/directions_walk: Foot",
}
LAYER_COLUMNS = {
    "highway": "Road class",
    "name": "Street name",
    "oneway": "One-way",
    "maxspeed": "Speed limit",
}
NOMINATIM_POLICY = "https://operations.osmfoundation.org/policies/nominatim/"


def city_panel(visit: Visit) -> None:
    """Show the city's name, and the ways to change it."""
    say(visit.network.name, "title")
    with row():
        wants_another = st.button("Change city", icon=":material/public:", size="small")
        wants_report = st.button("About the data", icon=":material/info:", size="small")
    st.segmented_control(
        "Travel by",
        list(PROFILE_LABELS),
        format_func=PROFILE_LABELS.__getitem__,
        default=visit.network.profile,
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **bound("profile", visit.network.profile, partial(_change_profile, visit)),
    )
    if wants_report:
        _data_report(visit)
    elif wants_another:
        _city_chooser(visit)


def _change_profile(visit: Visit, profile: str) -> None:
    with st.sidebar, st.spinner("Preparing the network"), visit.reporting():
        visit.city = visit.city.with_profile(profile).warmed_up()


@st.dialog("About this network", width="medium")
def _data_report(visit: Visit) -> None:
    rows(visit.network.info().items())


@st.dialog("Change city")
def _city_chooser(visit: Visit) -> None:
    profile = visit.network.profile
    place_tab, file_tab, sample_tab = st.tabs(["Any place", "Your own file", "Samples"])
    with place_tab, st.form("place", border=False):
        place = st.text_input("Town or district", visit.linked_place, placeholder="Porto, Portugal")
        st.caption(
            f"Found by [Nominatim]({NOMINATIM_POLICY}) and downloaded from OpenStreetMap. "
            "A city takes a minute or two."
        )
        if st.form_submit_button("Download", type="primary") and place.strip():
            progress = st.empty()
            _open(visit, lambda: downloaded_city(place.strip(), profile, progress.text))
    with file_tab:
        file = st.file_uploader(
            "An OpenStreetMap extract, GraphML, a layer of road lines or a saved network",
            max_upload_size=limits.UPLOAD_MB,
        )
        with st.expander("Columns of a layer of lines"):
            columns = {
                key: column
                for key, label in LAYER_COLUMNS.items()
                if (column := st.text_input(label, placeholder=key).strip())
            }
        if st.button("Open this file", type="primary", disabled=file is None) and file:
            _open(visit, lambda: uploaded_city(file.name, file.getvalue(), profile, columns))
    with sample_tab:
        for name, (title, _) in SAMPLES.items():
            if st.button(title, width="stretch"):
                _open(visit, lambda: sample_city(name).with_profile(profile))  # noqa: B023


def _open(visit: Visit, build: Callable[[], City]) -> None:
    try:
        with st.spinner("Preparing the network", show_time=True):
            visit.move_to(build().warmed_up())
    except RoadrouteError as error:
        say(str(error), "problem")
    else:
        st.rerun()
