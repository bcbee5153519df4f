"""The doors from nbconvert: a preprocessor, and exporters for the notebook, the paper and the key."""

from examc.pipeline.exporters import ExamExporter, KeyExporter, PaperExporter
from examc.pipeline.preprocessor import ExamPreprocessor

__all__ = ["ExamExporter", "ExamPreprocessor", "KeyExporter", "PaperExporter"]
