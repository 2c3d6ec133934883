"""One route as a GPX 1.1 track, for satnavs and phones."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike

from roadroute.files.outputs import ATTRIBUTION

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_gpx(lon_lat: ArrayLike, name: str) -> str:
    """A GPX document with one named track through these (lon, lat) rows."""
    gpx = Element("gpx", version="1.1", creator="roadroute")
    gpx.set("xmlns", "http://www.topografix.com/GPX/1/1")
    credit = SubElement(SubElement(gpx, "metadata"), "copyright", author=ATTRIBUTION["attribution"])
    SubElement(credit, "license").text = ATTRIBUTION["license"]
    track = SubElement(gpx, "trk")
    SubElement(track, "name").text = _NOT_XML.sub("", name)
    segment = SubElement(track, "trkseg")
    for lon, lat in np.asarray(lon_lat, dtype=np.float64).tolist():
        SubElement(segment, "trkpt", lat=f"{lat:.7f}", lon=f"{lon:.7f}")
    indent(gpx)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(gpx, encoding="unicode")}\n'
