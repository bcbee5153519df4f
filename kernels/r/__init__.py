"""R's adapter: R code that answers the grader's requests, and a warm R that forks."""

from pathlib import Path

SOURCES = sorted(Path(__file__).parent.glob("*.R"))
