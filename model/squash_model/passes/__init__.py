"""Rewrites of a float network. Each is a function from graph to graph, and keeps what the graph computes."""
