"""Starts the app on this machine alone."""

import socket
import threading
import time
import webbrowser

from streamlit.web import cli

from roadroute.errors import RoadrouteError
from roadroute.folders import PACKAGE
from roadroute.web.cities import home_city

ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)

# A wheel holds app.py and its settings inside the package, a checkout beside it.
_LAUNCHER = PACKAGE / "web" / "launcher"
SCRIPT = (_LAUNCHER if _LAUNCHER.is_dir() else PACKAGE.parent) / "app.py"


def serve(network: str | None, *, port: int | None, open_browser: bool) -> None:
    """Run the app until it is interrupted.

    Parameters
    ----------
    network
        A file or a sample's name, which every visitor starts on. None is the first sample.
    port
        None takes the first free port from 8501.
    open_browser
        Whether to open the app in the user's browser.
    """
    port = _free_port(port)
    if network is not None:
        home_city(network)  # a bad file is refused here, and a good one is kept for the visitors
    if open_browser:
        threading.Thread(target=_open_when_ready, args=(port,), daemon=True).start()
    script_arguments = [] if network is None else ["--", network]
    cli.main(
        ["run", str(SCRIPT), f"--server.port={port}", *script_arguments], standalone_mode=False
    )


def _free_port(wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 65536:
        raise RoadrouteError(f"There is no port {wanted}: choose one from 1024 to 65535.")
    for port in USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((ADDRESS, port)).close()
        except OSError:
            continue
        return port
    raise RoadrouteError(f"Port {port} is in use or reserved: choose another with --port.")


def _open_when_ready(port: int) -> None:
    while True:
        try:
            socket.create_connection((ADDRESS, port)).close()
        except OSError:
            time.sleep(0.1)
        else:
            webbrowser.open(f"http://{ADDRESS}:{port}")
            return
