"""Whether a task's data, model and splits are those that a folder's trainings had."""

from dataclasses import replace

from dblearn.errors import InputError
from dblearn.results.folder import Folder
from dblearn.train.engine import Task


def matched(task: Task, folder: Folder) -> Task:
    """The task, with its model named as in the folder. Refuses one that does not belong there."""
    task = _with_stored_model(task, folder)
    folder.check(task.protocol, task.images.sha256)
    for file, header in folder.headers.items():
        split = task.splits.get((header["fraction"], header["fold"]))
        if split and header["digest"] not in (None, split.digest):
            raise InputError(
                f"{file} was trained on another split of the data than would be made now; "
                "keep each sweep in a folder of its own"
            )
    return task


def _with_stored_model(task: Task, folder: Folder) -> Task:
    """A model that computes what the folder's did takes its name, whatever became of its code."""
    held = folder.manifest
    if not (folder.rows and held and held.fingerprint and task.fingerprint):
        return task
    stored = held.requests[-1].protocol
    same_start = (task.protocol.seed, task.protocol.unit) == (stored.seed, stored.unit)
    if not same_start or task.images.sha256 != held.data["sha256"]:
        return task  # the fingerprint depends on both, and the folder will name the true cause
    from dblearn.train.own_model import alike  # here, since it loads torch

    if not alike(held.fingerprint, task.fingerprint):
        raise InputError(
            f"{folder.path} was trained with other settings (model {stored.model}, whose "
            "layers or outputs differ from this one's); keep each sweep in a folder of its own"
        )
    return replace(task, protocol=replace(task.protocol, model=stored.model))
