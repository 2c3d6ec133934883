"""Ctrl-C stops a long job even when it lands where a library drops or changes exceptions."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pandas as pd
import pytest

import roadroute as rr
from roadroute.cli.main import main
from roadroute.files.exports import write_table
from roadroute.interrupts import heeding_ctrl_c
from roadroute.routing.jobs import Job

TRIPS = pd.concat([pd.read_csv(rr.DATA / "la-serena-invented-trips.csv")] * 100)


@pytest.fixture(scope="module")
def router():
    return rr.Router(rr.sample("la-serena"))


@pytest.fixture
def handle():
    """Sets a signal's handler for one test."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield signal.signal
    for number, handler in before.items():
        signal.signal(number, handler)


def swallow(number):
    with suppress(KeyboardInterrupt):
        signal.raise_signal(number)


def disguise(*_, **__):
    """What Ctrl-C becomes when a kernel is returning arrays."""
    swallow(signal.SIGINT)
    raise SystemError("returned a result with an exception set")


def test_a_kernels_error_is_ctrl_c_only_if_that_was_pressed(router):
    with pytest.raises(KeyboardInterrupt):
        list(Job(threads=1).run(router.engine, disguise, [()]))
    with pytest.raises(ZeroDivisionError):
        list(Job(threads=1).run(router.engine, lambda engine: 1 / 0, [()]))


def test_a_command_says_that_it_stopped(monkeypatch, capsys):
    monkeypatch.setattr("roadroute.cli.networks.info", disguise)
    assert main(["info", "la-serena"]) == 130
    assert capsys.readouterr().err == "Stopped.\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_routing_stops_at_that_chunk(router, threads):
    calls, threads_before = [], set(threading.enumerate())

    def progress(done, total):
        calls.append(done)
        swallow(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        router.routes(TRIPS, threads=threads, progress=progress)
    assert calls == [1]
    assert set(threading.enumerate()) <= threads_before
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_export_stops_and_leaves_the_earlier_file(tmp_path, handle, number):
    def chunks():
        yield TRIPS
        swallow(number)

    handle(number, signal.default_int_handler)
    (path := tmp_path / "trips.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_table(chunks(), path)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_an_export_stops_when_its_writer_drops_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.setattr("pyarrow.csv.write_csv", lambda *_: swallow(signal.SIGINT))
    (path := tmp_path / "trips.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_table(TRIPS, path)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_a_paused_stream_holds_no_handler(router):
    pieces = router.iter_routes(TRIPS)
    first = next(pieces)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    swallow(signal.SIGINT)
    assert len(first) + sum(map(len, pieces)) == len(TRIPS)


def test_ctrl_c_while_the_handler_is_put_back_leaves_none_behind(monkeypatch):
    def pressed_first(number, handler):
        monkeypatch.undo()
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), heeding_ctrl_c():
        monkeypatch.setattr(signal, "signal", pressed_first)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_programs_own_handler_decides(router, handle):
    heard = []
    handle(signal.SIGINT, lambda number, frame: heard.append(number))
    routes = router.routes(TRIPS, progress=lambda *_: signal.raise_signal(signal.SIGINT))
    assert len(routes) == len(TRIPS) and len(heard) > 1


def test_a_job_runs_in_any_thread(router):
    with ThreadPoolExecutor(1) as pool:
        assert len(pool.submit(router.routes, TRIPS).result()) == len(TRIPS)
