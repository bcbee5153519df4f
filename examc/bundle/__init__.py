"""The bundle: all that grading needs, in one zip, and each student's paper made from it."""

from examc.bundle.archive import FORMAT, Bundle, pack, unpack
from examc.bundle.draws import seed_for
from examc.bundle.paper import Variant, fingerprints

__all__ = ["FORMAT", "Bundle", "Variant", "fingerprints", "pack", "seed_for", "unpack"]
