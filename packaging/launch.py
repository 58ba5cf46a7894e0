"""The stand-alone app's first lines."""

import multiprocessing
import os
import sys

from olfgui.__main__ import main
from olfgui.model.folders import user_folder

multiprocessing.freeze_support()
# The app's own folder may be read-only, or sealed by a signature.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_folder("cache") / "kernels"))
sys.exit(main())
