"""olfgui: a desktop program for sensory labs."""

__version__ = "0.3.0"
