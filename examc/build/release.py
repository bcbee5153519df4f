"""A variant that has been built may have been handed out, so a later build can't change it unasked."""

from pathlib import Path

from examc.bundle import Bundle, Variant, fingerprints, unpack
from examc.model.problems import ExamcError, InputError


def earlier_build(path: Path) -> Bundle | None:
    try:
        return unpack(path.read_bytes(), str(path)) if path.is_file() else None
    except InputError:  # Nobody can be graded with it, so there is nothing to keep faith with.
        return None


def check_unchanged(earlier: Bundle | None, bundle: Bundle, path: Path) -> None:
    if not earlier or not earlier.variants:
        return
    fix = "If no notebook has been handed out, or this corrects a key, build with --replace-variants."
    # Going from one paper for all to a roster is how an exam is finished; the other way loses every key.
    if dropped := [student for student in earlier.students if student not in bundle.variants]:
        raise ExamcError(
            f"{path}: This build would drop the variants of {len(dropped)} students, such as {dropped[0]}. "
            "Give a --roster that lists them, or build with --replace-variants."
        )
    changed: dict[str, None] = {}
    for student in sorted(earlier.variants.keys() & bundle.variants.keys()):
        before, after = (
            fingerprints(b.exam, student, Variant.unpacked(b.variants[student])) for b in (earlier, bundle)
        )
        changed.update({name: None for name in before if name in after and before[name] != after[name]})
        # A value that students were given and no longer have would break their answers.
        lost = Variant.unpacked(earlier.variants[student]).public.keys()
        changed.update({f"`{name}`": None for name in lost if f"`{name}`" not in after})
    if changed:
        names = ", ".join(list(changed)[:5])
        raise ExamcError(f"{path}: The exam now gives other variants than these: it changes {names}. {fix}")
