"""Requests to Overpass and Nominatim, made by OSMnx, that end in a whole reply or an error.

Left to itself OSMnx retries for ever, accepts half a reply, and drops the tags and relations
that a router needs. Its public settings allow a response hook, which sees each raw reply first.
"""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import ceil
from typing import Any

import orjson
import osmnx
import requests
from osmnx._errors import CacheOnlyInterruptError
from shapely import Polygon

from roadroute.errors import DownloadError

Progress = Callable[[str], None]

USER_AGENT = "roadroute (road routing and closure studies; through OSMnx)"
BUSY_STATUSES = {429, 502, 503, 504}
RETRY_WAITS_S = (30, 30)
CONNECT_TIMEOUT_S = 15
# Overpass may queue a request for 15 s before its own time limit starts to run.
QUEUE_S = 20
WAY_FILTERS = ('["highway"]', '["route"="ferry"]')
RESTRICTION_TYPES = ["restriction"] + [
    f"restriction:{mode}"
    for mode in ("vehicle", "motor_vehicle", "motorcar", "bicycle", "foot", "hgv", "bus")
]

_settings_lock = threading.Lock()


class _BusyError(Exception):
    """The server asks us to come back later."""


def find_places(text: str, progress: Progress) -> list[Any]:
    """Nominatim's matches for a name, each with its outline."""
    return _ask("Nominatim", lambda: osmnx.geocode_to_gdf(text), progress)


def fetch_ways(tile: Polygon, progress: Progress) -> Iterator[dict[str, Any]]:
    """Overpass's replies for the highways and ferries within 500 m of a tile, with their nodes."""
    for way_filter in WAY_FILTERS:
        yield from _ask(
            "Overpass", partial(osmnx.graph_from_polygon, tile, custom_filter=way_filter), progress
        )


def fetch_restrictions(tile: Polygon, progress: Progress) -> list[dict[str, Any]]:
    """Overpass's replies for the turn restrictions with a member in a tile."""
    return _ask(
        "Overpass", lambda: osmnx.features_from_polygon(tile, {"type": RESTRICTION_TYPES}), progress
    )


def _ask(service: str, call: Callable[[], object], progress: Progress) -> list[Any]:
    for wait_s in RETRY_WAITS_S:
        with suppress(_BusyError):
            return _ask_once(service, call)
        progress(f"The {service} server is busy: trying again in {wait_s} s")
        time.sleep(wait_s)
    try:
        return _ask_once(service, call)
    except _BusyError as error:
        raise DownloadError(f"The {service} server is busy ({error}): {_cure(service)}") from None


def _ask_once(service: str, call: Callable[[], object]) -> list[Any]:
    replies: list[Any] = []

    def keep_reply(response: requests.Response, *, timeout: tuple[float, float], **_: Any) -> None:
        if response.is_redirect:
            return
        with response:
            reply = _whole_reply(response, service, timeout[1])
        if service == "Nominatim":
            replies.extend(reply)
            raise CacheOnlyInterruptError  # or OSMnx would take the first outline, however remote
        replies.append(reply)

    try:
        with _osmnx_settings(keep_reply), suppress(CacheOnlyInterruptError):
            call()
    except requests.ReadTimeout as error:
        raise DownloadError(
            f"The {service} server did not answer in time: {_cure(service)}"
        ) from error
    except (OSError, UnicodeError) as error:
        raise DownloadError(
            f"Cannot reach the {service} server: check your connection and {_variable(service)}, "
            "or open an .osm.pbf file instead."
        ) from error
    return replies


def _whole_reply(response: requests.Response, service: str, timeout_s: float) -> Any:
    status = f"HTTP {response.status_code}"
    if response.status_code in BUSY_STATUSES:
        raise _BusyError(status)
    if not response.ok:
        raise DownloadError(
            f"The {service} server refused the request ({status}): {_cure(service)}"
        )
    # A socket's time-out starts again with every byte, so a trickle would never end.
    watchdog = threading.Timer(3 * timeout_s, response.raw.shutdown)
    watchdog.start()
    try:
        reply = orjson.loads(response.content)
    except (requests.RequestException, ValueError):
        reply = None
    finally:
        watchdog.cancel()
    is_dict = isinstance(reply, dict)
    if is_dict and "remark" in reply:
        raise DownloadError(
            f"The {service} server stopped part-way ({str(reply['remark'])[:200]}): "
            "choose a smaller area, try again later, or open an .osm.pbf file instead."
        )
    if not isinstance(reply.get("elements") if is_dict else reply, list) or is_dict != (
        service == "Overpass"
    ):
        raise DownloadError(
            f"The {service} server's reply was cut off or is not map data: {_cure(service)}"
        )
    return reply


@contextmanager
def _osmnx_settings(hook: Callable[..., None]) -> Iterator[None]:
    """Lend OSMnx our settings, and give the user theirs back."""
    settings = osmnx.settings
    with _settings_lock:
        timeout_s = settings.requests_timeout
        ours = {
            "overpass_url": os.environ.get(_variable("Overpass")) or settings.overpass_url,
            "nominatim_url": os.environ.get(_variable("Nominatim")) or settings.nominatim_url,
            "requests_kwargs": settings.requests_kwargs | {"hooks": {"response": hook}},
            "requests_timeout": (CONNECT_TIMEOUT_S, timeout_s + QUEUE_S),
            "overpass_settings": f"[out:json][timeout:{ceil(timeout_s)}]{{maxsize}}",
            "overpass_rate_limit": False,  # its wait for a free slot has no end
            "http_user_agent": USER_AGENT,
            "http_referer": "roadroute",
            "doh_url_template": None,
            "default_crs": "epsg:4326",
            "use_cache": False,
            "cache_only_mode": True,
        }
        theirs = {name: getattr(settings, name) for name in ours}
        resolver = socket.getaddrinfo  # OSMnx replaces it for the whole process
        vars(settings).update(ours)
        try:
            yield
        finally:
            vars(settings).update(theirs)
            socket.getaddrinfo = resolver


def _variable(service: str) -> str:
    return f"ROADROUTE_{service.upper()}_URL"


def _cure(service: str) -> str:
    return f"try again later, or name another server in {_variable(service)}."
