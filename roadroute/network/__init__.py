"""The network: roads, turn graph, preprocessing and saving."""
