"""The app in a process of its own, and a visitor who drives it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from roadroute.maps import palette

ROOT = Path(__file__).parents[2]
FIRST_START_MS = 120_000
MAP = "document.querySelector('.rr-map').map"
expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no Chromium is on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_app(network=None, *, prelude="", **environment):
    """Yield the app's address. `prelude` is Python that runs in the server before it starts."""
    port = free_port()
    code = f"{prelude}\nfrom roadroute.web.server import serve\n"
    code += f"serve({network!r}, port={port}, open_browser=False)"
    server = subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, env=os.environ | environment)
    try:
        wait_until_listening(port, server)
        yield f"http://127.0.0.1:{port}/"
    finally:
        server.kill()
        server.wait()


def wait_until_listening(port, server):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("the app stopped before it served")


class Visitor:
    """One person's browser window, from which no request leaves the machine."""

    def __init__(self, browser, width=1440, height=900, **options):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.blocked, self.errors = [], []
        self.context.route(_is_outside, self._block)
        self.page = self.context.new_page()
        self.page.set_default_timeout(15_000)
        self.page.on("pageerror", lambda error: self.errors.append(error))

    def _block(self, route):
        self.blocked.append(route.request.url)
        route.abort()

    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_selector(".rr-map[data-settled=true]", timeout=FIRST_START_MS)
        return self.settle()

    def settle(self):
        """Wait until every event is handled and the whole page is drawn."""
        self.page.wait_for_selector("[data-test-script-state=notRunning] [data-settled=true]")
        return self

    def pixel(self, point):
        """Where (lat, lon) is in the window."""
        return self.page.evaluate(
            f"""point => {{
                const at = {MAP}.latLngToContainerPoint(point);
                const box = {MAP}.getContainer().getBoundingClientRect();
                return [box.x + at.x, box.y + at.y];
            }}""",
            list(point),
        )

    def click(self, point):
        self.page.mouse.click(*self.pixel(point))
        return self.settle()

    def drag(self, letter, point):
        box = self.page.locator(".rr-pin", has_text=letter).bounding_box()
        x, y = self.pixel(point)
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(x, y - 21, steps=4)  # a pin's head is above its point
        self.page.mouse.up()
        return self.settle()

    def click_first_row(self):
        """Streamlit's table is a canvas, which takes clicks only where it has seen the pointer."""
        box = self.page.get_by_test_id("stDataFrame").bounding_box()
        self.page.mouse.move(box["x"] + 60, box["y"] + 48, steps=5)
        self.page.wait_for_timeout(500)
        self.page.mouse.click(box["x"] + 60, box["y"] + 48, delay=100)
        return self

    def button(self, label):
        """The visible button or segment whose label ends so; an icon's name may come first."""
        return self.page.locator("button:visible").filter(has=self.page.get_by_text(label)).last

    def press(self, label):
        self.button(label).click()
        return self

    def type(self, label, text):
        """While a page is redrawn, a box that is replaced is there twice for a moment."""
        self.settle().page.get_by_label(label, exact=True).first.fill(text)
        self.page.keyboard.press("Enter")

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self

    def go_to(self, title):
        link = self.page.get_by_role("link", name=title, exact=True)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        return self.settle()

    def upload(self, name, content):
        """Give a file to the uploader that opened last."""
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        with self.page.expect_response("**/upload_file/**"):
            self.page.locator("input[type=file]").last.set_input_files(file)
        return self

    def download(self, label):
        with self.page.expect_download() as download:
            self.press(label)
        return download.value.path().read_bytes()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        return self

    def lines(self, color=palette.ROUTE, wider_than=4):
        """Each solid or dashed line of this colour on the map, as a list of (lat, lon)."""
        return self.page.evaluate(
            f"""color => Object.values({MAP}._layers)
                .filter(layer => layer instanceof L.Polyline && layer.options.color === color
                                 && layer.options.weight > {wider_than})
                .map(line => line.getLatLngs().flat().map(at => [at.lat, at.lng]))""",
            color,
        )

    @property
    def view(self):
        return self.page.evaluate(f"[{MAP}.getCenter(), {MAP}.getZoom()]")

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query))

    @property
    def stops(self):
        stops = self.query.get("stops", "").split("_")
        return [tuple(map(float, stop.split(","))) for stop in stops if stop]


def _is_outside(url):
    return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"
