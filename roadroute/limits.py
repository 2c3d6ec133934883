"""The largest inputs accepted. Past these, a job is refused before it starts."""

WAY_NODES = 50_000_000
DOWNLOAD_KM2 = 10_000
UPLOAD_MB = 500
TABLE_ROWS = 10_000_000
MATRIX_CELLS_IN_MEMORY = 150_000_000
STUDY_TRIPS = 25_000_000
SCENARIO_EDITS = 50_000
