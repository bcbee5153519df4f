"""An exam's notebook becomes the student's, inside any nbconvert pipeline."""

import json
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import ExtractAttachmentsPreprocessor, Preprocessor
from traitlets import Unicode

from examc.build import compile_bundle, student_notebook
from examc.bundle import Bundle, pack
from examc.document import parse_exam

Resources = dict[str, Any]


class ExamPreprocessor(Preprocessor):
    """Leaves the bundle's bytes in `resources["examc"]["bundle"]`, and the data files in `["files"]`."""

    student = Unicode("", help="Whose variant to make, if the exam has variants.").tag(config=True)

    def preprocess(self, nb: Any, resources: Resources) -> tuple[Any, Resources]:
        extracted = _take_back_extracts(nb, resources)
        bundle = self.compile(json.dumps(nb), source_of(resources, ".ipynb"))
        resources["examc"] = {"bundle": pack(bundle), "files": bundle.files}
        notebook = nbformat.from_dict(student_notebook(bundle.paper(self.student)))
        if extracted:
            return ExtractAttachmentsPreprocessor(parent=self).preprocess(notebook, resources)  # type: ignore[no-any-return]
        return notebook, resources

    def compile(self, text: str, source: Path) -> Bundle:
        return compile_bundle(parse_exam(text, str(source)), source, [self.student])


def source_of(resources: Resources, suffix: str) -> Path:
    metadata = resources.get("metadata") or {}
    return Path(metadata.get("path") or "", (metadata.get("name") or "exam") + suffix)


def _take_back_extracts(nb: Any, resources: Resources) -> bool:
    """nbconvert's own preprocessors run first, and queue every figure for writing, even a solution's."""
    queues = [queue for key in ("outputs", "attachments") if isinstance(queue := resources.get(key), dict)]
    queued = {Path(name).name: name for queue in queues for name in queue}
    figures, pasted = [], []
    for cell in nb.cells:
        for output in cell.get("outputs", ()):
            figures += output.get("metadata", {}).get("filenames", {}).values()
        for attachment in queued.keys() & (cell.get("attachments") or {}):
            pasted.append(queued[attachment])
            cell.source = cell.source.replace(Path(pasted[-1]).as_posix(), f"attachment:{attachment}")
    for name in figures + pasted:
        for queue in queues:
            queue.pop(name, None)
    return bool(pasted)
