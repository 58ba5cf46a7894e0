"""Scripts that print speed and accuracy beside the peers'. Run each with `python -m`."""

import os

# Ours and the peers alike get their speed from one task per core, not from library threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
