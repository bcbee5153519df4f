"""`examc new`"""

import json
import shlex
from pathlib import Path

import click

from examc.model.problems import ExamcError


@click.command("new")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--messages", is_flag=True, help="Write messages.yaml instead: the text that students see, to reword."
)
def command(folder: Path, messages: bool) -> None:
    """Start an exam: write FOLDER/exam.md, ready to build."""
    from importlib.resources import files

    from examc.build.wording import messages_template

    if messages:
        path, text = folder / "messages.yaml", messages_template()
        following = "Fill it in, and add `messages: messages.yaml` to the exam's front matter."
    else:
        path = folder if folder.suffix == ".md" else folder / "exam.md"
        name = path.stem if folder.suffix == ".md" else folder.resolve().name
        title = name.replace("_", " ").replace("-", " ")
        starter = files("examc.build").joinpath("starter.md").read_text(encoding="utf-8")
        text = starter.replace("TITLE", json.dumps(title[:1].upper() + title[1:], ensure_ascii=False))
        following = f"Next: examc build {shlex.quote(str(path))} -o out"
    if path.exists():
        raise ExamcError(f"{path}: This file exists, and was left as it is. Choose another folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    click.echo(f"Wrote {path}. {following}")
