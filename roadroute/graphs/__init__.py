"""The same searches on any graph, such as a warehouse grid or a dependency graph."""
