import http.client
import socket
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest

from roadroute import limits
from roadroute.errors import RoadrouteError
from roadroute.web.server import SCRIPT, serve
from tests.support.browser import free_port, wait_until_listening


def test_a_busy_port_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(RoadrouteError, match=f"Port {port} is in use"):
            serve(None, port=port, open_browser=False)


def test_a_missing_network_is_refused_before_serving(tmp_path):
    with pytest.raises(RoadrouteError, match=r"nowhere\.osm\.pbf"):
        serve(str(tmp_path / "nowhere.osm.pbf"), port=None, open_browser=False)


def test_the_settings_are_private_and_follow_the_limits():
    settings = tomllib.loads((SCRIPT.parent / ".streamlit/config.toml").read_text(encoding="utf-8"))
    assert settings["server"]["maxUploadSize"] == limits.UPLOAD_MB
    assert settings["server"]["address"] == "127.0.0.1"
    assert settings["browser"]["gatherUsageStats"] is False


def test_streamlit_run_from_any_folder_takes_those_settings(tmp_path):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", SCRIPT, f"--server.port={port}"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            wait_until_listening(port, server)
            assert socket_status(port, "localhost") == 101
            assert socket_status(port, "rebound.example") == 403
        finally:
            server.kill()


def socket_status(port, host):
    """The server's answer to a browser that believes it is talking to `host`."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    headers = {
        "Host": f"{host}:{port}",
        "Origin": f"http://{host}:{port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Key": "A" * 22 + "==",
        "Sec-WebSocket-Version": "13",
    }
    with closing(connection):
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
