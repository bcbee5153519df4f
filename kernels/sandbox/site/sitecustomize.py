"""Every Python in a kernel starts here, through PYTHONPATH, even one in which examc isn't installed."""

import os
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location

_home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_spec = spec_from_file_location("examc_kernels", os.path.join(_home, "__init__.py"))
if _spec:
    sys.modules["examc_kernels"] = module_from_spec(_spec)
    import_module("examc_kernels.python.surroundings").arrange()
