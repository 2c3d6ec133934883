"""Time roadroute beside its peers on an extract, and print a Markdown table.

python -m benchmarks EXTRACT.osm.pbf [--rows route matrix ...]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import engines, scripts, studies
from benchmarks.case import Case
from benchmarks.measuring import print_race_header

ROWS = {row.__name__: row for module in (engines, studies, scripts) for row in module.ROWS}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("extract", type=Path)
parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
parser.add_argument("--folder", type=Path, help="keep the peers' files here between runs")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as temporary:
    case = Case(options.extract, options.folder or Path(temporary))
    case.folder.mkdir(parents=True, exist_ok=True)
    print_race_header(options.extract.name)
    for name in options.rows:
        ROWS[name](case)
