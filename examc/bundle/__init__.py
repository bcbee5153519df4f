"""The bundle: all that grading needs, in one zip, and each student's paper made from it."""

from examc.bundle.archive import FORMAT, Bundle, pack, unpack
from examc.bundle.draws import seed_for
from examc.bundle.paper import Variant, fingerprints, make_paper

__all__ = ["FORMAT", "Bundle", "Variant", "fingerprints", "make_paper", "pack", "seed_for", "unpack"]
