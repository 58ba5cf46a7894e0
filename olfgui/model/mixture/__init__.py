"""Mixtures: palettes, formulas, how they smell, and how to design them."""
