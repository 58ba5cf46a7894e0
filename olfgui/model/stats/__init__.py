"""Splits, scores and regression, shared by every topic."""
