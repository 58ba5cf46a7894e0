"""Datasets: their types, the table reader, the public catalogue and the demo."""
