"""Whose each file in a ZIP is. Where the layout can be read in two ways, it is refused."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import PIL.Image
from django.utils.translation import gettext as _

from faceweb.core.errors import RefusedError
from faceweb.enrolment.members import Directory


@dataclass(frozen=True)
class Owner:
    label: str  # an id or a name
    may_be_new: bool = False  # only a plain folder of photos creates a person


def owners_of(paths: list[PurePosixPath], directory: Directory) -> dict[PurePosixPath, Owner]:
    photos = [path for path in paths if path.suffix.lower() in PIL.Image.registered_extensions()] or paths
    depth = _wrapping_depth(photos, directory)
    folders: dict[PurePosixPath, list[str]] = {}
    for path in photos:
        folders.setdefault(path.parent, []).append(path.stem)
    for folder, stems in folders.items():
        _check_folder(folder, stems, directory, alone=len(folders) == 1)
    by_id = {folder for folder, stems in folders.items() if _are_ids(stems, directory)}
    if len(folders) == 1 and not by_id:  # One person's folder, which is not a wrapping.
        depth = min(depth, max(len(photos[0].parts) - 2, 0))

    def owner(path: PurePosixPath) -> Owner:
        within = path.parts[depth:-1]
        if member := next((folder for folder in within if folder in directory), None):
            return Owner(member)
        if not within or path.parent in by_id:
            return Owner(path.stem)
        return Owner("/".join(within), may_be_new=len(within) == 1)

    return {path: owner(path) for path in paths}


def _check_folder(folder: PurePosixPath, stems: list[str], directory: Directory, alone: bool) -> None:
    by_folder, by_file = (set().union(*map(directory.fitting, labels)) for labels in (folder.parts, stems))
    if by_folder:
        named = [part for part in folder.parts if part in directory]
        clear = len(named) == 1 and (by_file <= by_folder or not _are_ids(stems, directory))
    elif _are_ids(stems, directory):
        clear = alone or all(stem in directory for stem in stems)
    else:
        clear = not by_file
    if folder.parts and not clear:
        raise RefusedError(
            _(
                "It is unclear whose photos the folder “%(folder)s” holds. Import the class list first, and "
                "then zip either one folder for each member, or files named by id with no folder."
            )
            % {"folder": folder}
        )


def _are_ids(stems: list[str], directory: Directory) -> bool:
    """Files called 1, 2, 3 are more likely one person's numbered shots."""
    numbered = all(stem.isdecimal() and len(stem) <= 2 for stem in stems)
    return not numbered and any(stem in directory for stem in stems)


def _wrapping_depth(paths: list[PurePosixPath], directory: Directory) -> int:
    """How many folders, such as “Photos/2027”, hold everything and are not a member's own."""
    depth = 0
    while (
        all(len(path.parts) > depth + 1 for path in paths)
        and len({path.parts[depth] for path in paths}) == 1
        and paths[0].parts[depth] not in directory
    ):
        depth += 1
    return depth
