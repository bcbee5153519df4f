"""`jupyter nbconvert --to examc`, `examc-paper` and `examc-key`, from Markdown or from a notebook."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from traitlets.config import Application

from examc.build import BUNDLE, compile_bundle, notebook_bytes
from examc.bundle import Bundle, pack
from examc.document import read_exam
from examc.model.problems import ExamcError
from examc.pipeline.preprocessor import ExamPreprocessor, Resources, source_of
from examc.pipeline.printing import printed


class _FromExam(Exporter):
    """Stock exporters read JSON before any preprocessor runs, so these take over the reading."""

    suffix = ""

    def from_filename(self, filename: str, resources: Any = None, **kw: Any) -> Any:
        source = Path(filename)
        resources = {
            **(resources or {}),
            "metadata": {"name": source.stem, "path": os.path.dirname(filename)},
        }
        with self._reporting():
            student = self._compiler.student
            return self._export(compile_bundle(read_exam(source), source, [student]), student, resources)

    def from_file(self, file_stream: Any, resources: Any = None, **kw: Any) -> Any:
        return self._from_text(file_stream.read(), ".md", resources)

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> Any:
        return self._from_text(json.dumps(nb), ".ipynb", resources)

    @property
    def _compiler(self) -> ExamPreprocessor:
        return ExamPreprocessor(parent=self)  # type: ignore[no-untyped-call]

    def _from_text(self, text: str, suffix: str, resources: Any) -> tuple[str, Resources]:
        compiler = self._compiler
        with self._reporting():
            bundle = compiler.compile(text, source_of(resources or {}, suffix))
            return self._export(bundle, compiler.student, resources)

    def _export(self, bundle: Bundle, student: str, resources: Any) -> tuple[str, Resources]:
        resources = {
            **(resources or {}),
            "output_extension": self.file_extension,
        }
        # nbconvert drops `output_suffix` with --output-dir, and would write over the source or the paper.
        if resources.get("unique_key", False) == resources.get("metadata", {}).get("name"):
            resources["unique_key"] += self.suffix
        return self.render(bundle, student, resources), resources

    def render(self, bundle: Bundle, student: str, resources: Resources) -> str:
        raise NotImplementedError

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ExamcError as error:
            # The nbconvert command would show any exception with its traceback.
            if Application.initialized() and Application.instance().name == "jupyter-nbconvert":
                sys.exit(str(error))
            raise


class ExamExporter(_FromExam):
    """The student notebook with its data files beside it, and the bundle in the folder of support files."""

    suffix = ".student"
    output_mimetype = "application/json"

    def _file_extension_default(self) -> str:
        return ".ipynb"

    def render(self, bundle: Bundle, student: str, resources: Resources) -> str:
        data = pack(bundle)
        resources["examc"] = {"bundle": data, "files": bundle.files}
        resources["outputs"] = {
            os.path.join(resources.get("output_files_dir") or os.curdir, BUNDLE): data,
            **{os.path.join(os.curdir, name): content for name, content in bundle.files.items()},
        }
        return notebook_bytes(bundle.paper(student)).decode()


class PaperExporter(_FromExam):
    """The exam as one page to print, with room to write."""

    suffix = ".paper"
    output_mimetype = "text/html"

    def _file_extension_default(self) -> str:
        return ".html"

    def render(self, bundle: Bundle, student: str, resources: Resources) -> str:
        return printed(bundle.paper(student), key=False)


class KeyExporter(PaperExporter):
    """The paper with its solutions, checks and rubrics."""

    suffix = ".key"

    def render(self, bundle: Bundle, student: str, resources: Resources) -> str:
        return printed(bundle.paper(student), key=True)
