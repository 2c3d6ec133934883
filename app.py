"""`streamlit run app.py [NETWORK]` opens the app, as `roadroute app [NETWORK]` does."""

import sys

from roadroute.web.frame import run

run(sys.argv[1] if len(sys.argv) > 1 else None)
