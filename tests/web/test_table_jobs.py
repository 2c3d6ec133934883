import pandas as pd
import pytest

import roadroute as rr
from roadroute import limits
from roadroute.web.table_jobs import MOST_ROUTES_DRAWN, PlacesJob, TripsJob
from roadroute.web.table_panel import Sheet

TRIPS = pd.read_csv(rr.DATA / "la-serena-invented-trips.csv")


@pytest.fixture(scope="module")
def router():
    return rr.Router(rr.sample())


def test_an_interrupted_job_goes_on_and_a_finished_one_does_nothing(router):
    trips = pd.concat([TRIPS] * 45, ignore_index=True)
    job = TripsJob(router, trips, {}, None)
    assert next(job.run()) == pytest.approx(1 / 3)
    assert list(job.run()) == pytest.approx([2 / 3, 1])
    assert list(job.run()) == []
    assert job.rows["duration_s"].equals(router.routes(trips, geometry=False)["duration_s"])
    assert job.drawn("Routes")[1][0].label == f"The first {MOST_ROUTES_DRAWN} routes"


def test_a_job_that_failed_midway_starts_again(router, monkeypatch):
    def half_then_failure(*_, **__):
        yield TRIPS[:100].assign(duration_s=1.0)
        raise MemoryError

    job = TripsJob(router, TRIPS, {}, None)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(router, "iter_routes", half_then_failure)
        list(job.run())
    assert list(job.run()) == [1]
    assert len(job.rows) == len(TRIPS)


@pytest.mark.parametrize("rows", [0, 2])
@pytest.mark.parametrize("kind", [TripsJob, PlacesJob])
def test_a_table_with_no_good_row_still_has_a_map(router, kind, rows):
    job = kind(router, pd.DataFrame("x", range(rows), kind.roles), {}, None)
    list(job.run())
    assert job.has_failed.tolist() == [True] * rows
    assert "ok" not in job.counts
    assert all(job.drawn(view)[0] for view in job.views)


def test_too_many_places_are_refused(router):
    places = pd.DataFrame(0, range(limits.APP_PLACES + 1), ["lat", "lon"])
    with pytest.raises(rr.LimitError, match="command line"):
        PlacesJob(router, places, {}, None)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("la-serena-bridge-closed.geojson", "Trips"), ("la-serena-zones.geojson", "Places")],
)
def test_a_layer_needs_no_columns(router, name, kind):
    sheet = Sheet(name, (rr.DATA / name).read_bytes())
    sheet.read()
    job = (TripsJob if kind == "Trips" else PlacesJob)(
        router, sheet.table, sheet.chosen_columns, None
    )
    list(job.run())
    assert sheet.kind == kind
    assert job.counts["ok"] > 0
