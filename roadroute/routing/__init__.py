"""Routes, scenarios, batches, matrices and isochrones on a network."""
