"""What is set up once for the whole server."""

import gc
import sys
from functools import cache
from importlib import import_module
from threading import Timer

from starlette.formparsers import MultiPartParser

FIRST_SCREEN_SECONDS = 0.5
# What the steps would otherwise import while the user waits.
NEEDED_LATER = (
    "modelreview.ui.opening",
    "modelreview.ui.forms.question",
    "modelreview.ui.forms.study",
    "modelreview.ui.forms.downloads",
    "modelreview.ui.cards",
    "modelreview.ui.history",
    "statsmodels.discrete.discrete_model",
    "streamlit.emojis",
    "altair",
    "networkx",
)


def keep_uploads_in_memory() -> None:
    """Streamlit's web server would put any upload above 1 MB in a temporary file. It enforces its own size limit."""
    MultiPartParser.spool_max_size = sys.maxsize


@cache
def warm_up() -> Timer:
    """Load the statistics libraries while the user looks for a file. Join this before importing them."""
    loader = Timer(FIRST_SCREEN_SECONDS, _load)
    loader.daemon = True
    loader.start()
    return loader


def _load() -> None:
    for name in NEEDED_LATER:
        import_module(name)
    gc.freeze()  # the libraries are here to stay, so no later collection need search them; no file is open yet
