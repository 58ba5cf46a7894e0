"""The models of three papers, each under its own name, and the studies that the papers report."""
