"""The Folium layer behind everything drawn: a call to one function of `layers.js`."""

import base64
from typing import Any

import numpy as np
import orjson
from branca.element import Element, Figure, MacroElement
from folium.map import Layer

from roadroute.arrays import Array


class Verbatim(Element):  # type: ignore[misc]
    """Text for a page's head or script. A plain `Element` would run it as a Jinja template."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def render(self, **kwargs: Any) -> str:
        return self.text


class Drawing(Layer):  # type: ignore[misc]
    """A layer that `roadroute[kind](options)` builds in the browser.

    Options travel as JSON and text is shown through `textContent`, so a street's name is never
    read as Jinja, HTML or JavaScript.
    """

    def __init__(self, kind: str, **options: Any) -> None:
        super().__init__(control=False)
        as_json = orjson.dumps(options, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"<", b"\\u003c")
        self.script = f"roadroute.{kind}({as_json.decode()}).addTo(group)"

    def render(self, **kwargs: Any) -> None:
        name = self.get_name()
        script = f"var {name} = (group => {self.script})({self._parent.get_name()});"
        self.get_root().script.add_child(Verbatim(script), name=name)


class _Group(MacroElement):  # type: ignore[misc]
    def get_name(self) -> str:
        return "group"


def layer_script(layer: Layer) -> str:
    """JavaScript that adds any Folium layer to the Leaflet layer group called `group`."""
    if isinstance(layer, Drawing):  # the same text each time, and no template to compile
        return layer.script
    figure = Figure()
    group = _Group().add_to(figure)
    group.add_child(layer).render()
    return str(figure.script.render())


def packed(values: Array) -> str:
    """Whole numbers as the base64 of an `Int32Array`: far quicker than JSON at both ends."""
    return base64.b64encode(np.asarray(values, "<i4").tobytes()).decode()


def packed_degrees(lon_lat: Array) -> str:
    """Rows of (lon, lat), to about a centimetre."""
    return packed(np.rint(lon_lat * 1e7))
