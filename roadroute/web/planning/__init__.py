"""The parts of the planner's pages: Closures, Critical roads and Coverage."""
