"""olfgui: a desktop program for sensory labs."""

__version__ = "0.2.0"
