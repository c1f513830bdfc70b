"""Whether a task's data, model and splits are those that a folder's trainings had."""

from dataclasses import replace
from typing import NoReturn

from dblearn.errors import InputError
from dblearn.results.folder import Folder
from dblearn.train.engine import Task


def matched(task: Task, folder: Folder) -> Task:
    """The task, with its model named as in the folder. Refuses one that does not belong there."""
    task = _with_stored_model(task, folder)
    _check_groups(task, folder)
    folder.check(task.protocol, task.images.sha256)
    for file, header in folder.headers.items():
        split = task.splits.get((header["fraction"], header["fold"]))
        if split and header["digest"] not in (None, split.digest):
            raise InputError(
                f"{file} was trained on another split of the data than would be made now; "
                "keep each sweep in a folder of its own"
            )
    return task


def _check_groups(task: Task, folder: Folder) -> None:
    """The data's hash covers its groups. This only names that cause, where it is the likely one."""
    now = task.images.describe()
    for header in folder.headers.values():
        then = header["data"]
        same_seed = header["settings"]["seed"] == task.protocol.seed
        same_size = then["train"] + then["test"] == now["train"] + now["test"]
        if same_seed and same_size and then.get("groups") != now.get("groups"):
            raise InputError(
                f"{folder.path} was trained on splits that kept other groups or copies together "
                "than would be kept now; train in a new folder"
            )


def _with_stored_model(task: Task, folder: Folder) -> Task:
    """A model with the code and the outputs of the folder's takes its name."""
    held, now = folder.manifest, task.fingerprint
    if not (folder.rows and held and now):
        return task
    stored, then = held.requests[-1].protocol, held.fingerprint or {}
    if "@" not in stored.model:  # a built-in one, which the folder tells from this by name
        return task
    from dblearn.train.own_model import alike  # here, since it loads torch

    def refuse(doubt: str) -> NoReturn:
        raise InputError(
            f"{folder.path} was trained with other settings (model {stored.model}, {doubt}); "
            "keep each sweep in a folder of its own"
        )

    # Formats 1 and 2 named a model after its file, and knew nothing of code outside that.
    if "code" not in then and stored.model.rpartition("@")[2] != now.get("file"):
        refuse("of which an earlier release kept too little to know that it is this one")
    if then.get("code", now["code"]) != now["code"]:
        refuse("whose code, or a value that its code uses, differs from this one's")
    # The outputs depend on seed and data too. If one of those differs, the folder will say so.
    same_start = (task.protocol.seed, task.protocol.unit) == (stored.seed, stored.unit)
    if then and same_start and task.images.sha256 == held.data["sha256"] and not alike(then, now):
        refuse("whose layers or outputs differ from this one's")
    return replace(task, protocol=replace(task.protocol, model=stored.model))
