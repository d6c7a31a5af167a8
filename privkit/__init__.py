"""Hide people in photos, videos and walks, each in the way they chose, and check the saved file.

The public API is `privkit.testing` and the names that `__init__.pyi` lists. They load on first use,
which keeps `privkit --help` quick.
"""

import lazy_loader

from privkit._telemetry import switch_off_telemetry

switch_off_telemetry()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
