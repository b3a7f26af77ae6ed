"""Pictures in a folder or an archive, with labels from their class folders."""

import os
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import IO, TypeVar

import numpy as np

from .containers import Member
from .labels import number_classes
from .pictures import SUFFIXES, picture_shape, plan_fitting, read_picture
from .source import Request, Source, counted, reading

SPLITS = {"test": ("test", "testing", "t10k", "val", "valid", "validation"), "train": ("train", "training")}

T = TypeVar("T")


def is_picture(member: Member) -> bool:
    return member.parts[-1].lower().endswith(SUFFIXES)


def picture_source(folder: Path, pictures: list[Member], request: Request) -> Source:
    def visit(action: Callable[[IO[bytes], str, Request], T], member: Member) -> T:
        name = os.path.join(folder, *member.parts)
        with reading(name, "a picture"):
            return action(member.open(), name, request)

    def read(indices: np.ndarray) -> np.ndarray:
        return np.stack([visit(read_picture, pictures[index]) for index in indices])

    shapes = Counter(visit(picture_shape, picture) for picture in pictures)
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
    if all(folders):
        source.labels, source.class_names = number_classes(folders, request.classes)
    elif any(folders):
        source.notes.append("took no labels from the folders, as some pictures lie outside them")
    elif len(parts := pictures[0].parts) > 1:  # a lone folder is a class only if the network says so
        labels, classes = number_classes([parts[-2]] * len(pictures), request.classes)
        if classes == list(request.classes or ()):
            source.labels, source.class_names = labels, classes
    return source


def _first_folders(pictures: list[Member]) -> list[str]:
    """Each picture's first folder below the one that holds them all, or "" if there is none."""
    levels = zip(*(picture.parts[:-1] for picture in pictures), strict=False)
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return [picture.parts[depth] if len(picture.parts) > depth + 1 else "" for picture in pictures]
