"""Pictures in a folder or an archive, with labels from their class folders."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import IO

import numpy as np

from ..errors import SquashError
from .classes import number_classes, strangers
from .containers import Member
from .pictures import SUFFIXES, plan_fitting, read_header, read_picture
from .source import Request, Source, counted, reading

SPLITS = {"test": ("test", "testing", "t10k", "val", "valid", "validation"), "train": ("train", "training")}


def is_picture(member: Member) -> bool:
    return member.parts[-1].lower().endswith(SUFFIXES)


def picture_source(folder: Path, pictures: list[Member], request: Request) -> Source:
    def visit[T](action: Callable[[IO[bytes], str, Request], T], member: Member) -> T:
        name = os.path.join(folder, *member.parts)
        with reading(name, "a picture"):
            return action(member.open(), name, request)

    def read(indices: np.ndarray) -> np.ndarray:
        return np.stack([visit(read_picture, pictures[index]) for index in indices])

    headers = [visit(read_header, picture) for picture in pictures]
    if len(kinds := {header.is_float: n for n, header in enumerate(headers)}) > 1:
        floats, pixels = pictures[kinds[True]].name, pictures[kinds[False]].name
        raise SquashError(
            f"{folder} mixes pictures of floats, such as {floats}, with others, such as {pixels}"
        )
    shapes = Counter(header.shape for header in headers)
    notes = plan_fitting(str(folder / pictures[0].name), shapes, request)
    return Source([picture.name for picture in pictures], read, notes=notes)


def folder_source(path: Path, files: list[Member], request: Request) -> Source:
    pictures = [file for file in files if is_picture(file)]
    notes = []
    if strays := len(files) - len(pictures):
        example = next(file.name for file in files if not is_picture(file))
        notes.append(f"skipped {counted(strays, 'file')} with no picture's extension, such as {example}")

    folders = _first_folders(pictures)
    splits = {folder.lower(): folder for folder in folders}
    if len(splits) > 1 and set(splits) <= {*SPLITS["test"], *SPLITS["train"]}:
        chosen = next((splits[name] for name in SPLITS[request.split] if name in splits), folders[0])
        pictures = [picture for picture, folder in zip(pictures, folders, strict=True) if folder == chosen]
        folders = _first_folders(pictures)
        notes.append(f"took the images in {chosen}/")

    source = picture_source(path, pictures, request)
    source.notes[:0] = notes
    if request.has_labels and request.classes:
        return source
    if all(folders):
        _label(source, str(path), folders, request.classes)
    elif any(folders):
        source.notes.append("took no labels from the folders, as some pictures lie outside them")
    elif len(parts := pictures[0].parts) > 1 and not strangers([parts[-2]], request.classes):
        # A lone folder is a class only if the network says so.
        _label(source, str(path), [parts[-2]] * len(pictures), request.classes)
    return source


def _label(source: Source, origin: str, folders: list[str], classes: Sequence[str] | None) -> None:
    try:
        source.labels, source.class_names = number_classes(origin, folders, classes)
    except SquashError:
        if len(strangers(folders, classes)) < len(set(folders)):
            raise
        source.notes.append("took no labels from the folders, as none is one of the network's classes")


def _first_folders(pictures: list[Member]) -> list[str]:
    """Each picture's first folder below the one that holds them all, or "" if there is none."""
    levels = zip(*(picture.parts[:-1] for picture in pictures), strict=False)
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return [picture.parts[depth] if len(picture.parts) > depth + 1 else "" for picture in pictures]
