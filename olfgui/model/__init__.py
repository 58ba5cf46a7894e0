"""The mathematics and the files, with no Qt. This is also the Python API."""
