# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a recording's format, and holds it to what the description says of it."""

import stat
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..description import STANDARD_INPUT, Input
from ..keys.reader import Table
from ..support.errors import InputError, reading
from . import file_meta, npy, sigmf, wav
from .recording import Extent, Recording, one_stream, side_by_side

PACKED = (".gz", ".xz", ".bz2", ".zst", ".zip", ".npz", ".7z", ".tgz")
BY_ENDING = {
    sigmf.META: sigmf.open_pair,
    sigmf.COLLECTION: sigmf.open_collection,
    sigmf.ARCHIVE: sigmf.open_archive,
    ".npy": npy.open_npy,
}


def open_recording(
    path: str | Path | Sequence[str | Path],
    *,
    format: str | None = None,
    channels: int | None = None,
    interleave: str = "sample",
    header_bytes: int = 0,
    swap_iq: bool = False,
) -> Recording:
    """Reads the metadata of a file, of "-", or of a list of files that hold a channel each.

    The options are the keys of [input]. Where a file describes itself, they must agree with it.
    """
    keys = {
        "path": path,
        "format": format,
        "channels": channels,
        "interleave": interleave,
        "header_bytes": header_bytes,
        "swap_iq": swap_iq,
    }
    return open_input(Table(Input).read(keys, "[input]", Path.cwd()))


def open_input(given: Input) -> Recording:
    if not given.path:
        raise InputError("[input] path is missing; add it, or give --input FILE")
    if len(set(given.path)) < len(given.path):
        raise InputError("[input] path names a file twice; give a different one for each channel")
    each = given if len(given.path) == 1 else replace(given, channels=None)
    parts = []
    for path in given.path:
        with reading(path):
            parts.append(_open_file(path, each))
    recording = side_by_side(parts, given.path)
    with reading(name_of(given)):
        return _as_described(recording, given)


def name_of(given: Input) -> str:
    return ", ".join("standard input" if p == STANDARD_INPUT else str(p) for p in given.path)


def _open_file(path: Path, given: Input) -> Recording:
    if path == STANDARD_INPUT:
        path = Path("/dev/stdin")
        return _open_raw(path, path.stat().st_size if path.is_file() else None, given)
    path = sigmf.metadata_beside(path) or path
    facts = path.stat()
    if stat.S_ISDIR(facts.st_mode):
        raise InputError("is a folder; give the recording's file")
    if not stat.S_ISREG(facts.st_mode):
        return _open_raw(path, None, given)
    if facts.st_size == 0:
        raise InputError("is empty; check that the recording ran and was copied whole")
    recording = _open_described(path, given)
    if recording is None:
        return _open_raw(path, facts.st_size, given)
    if given.header_bytes:
        raise InputError("says itself where its samples start; remove [input] header_bytes")
    return recording


def _open_described(path: Path, given: Input) -> Recording | None:
    """Opens a file that states its own format. None for one that holds only samples."""
    ending = path.suffix.lower()
    if ending in PACKED:
        raise InputError("is compressed, and can't be streamed; unpack it first")
    if ending in BY_ENDING:
        return BY_ENDING[ending](path)
    start, detached = _start_of(path), Path(f"{path}.hdr")
    if ending == ".wav" or wav.is_wav(start):
        return wav.open_wav(path)
    if file_meta.is_file_meta(start):
        data = path.with_suffix("") if ending == ".hdr" else path
        if not data.is_file():
            raise InputError(f"holds only headers; put {data.name} beside it")
        return file_meta.open_file_meta(data, path, given.format, given.channels)
    if detached.is_file() and file_meta.is_file_meta(_start_of(detached)):
        return file_meta.open_file_meta(path, detached, given.format, given.channels)
    return None


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(file_meta.HEADER_BYTES)


def _open_raw(path: Path, length: int | None, given: Input) -> Recording:
    if given.format is None:
        raise InputError(
            'has no metadata; set [input] format, such as "ci16_le" or "fc32", or give the '
            f"recording's {sigmf.META} file"
        )
    if length is not None and given.header_bytes >= length:
        raise InputError(f"has only {length} bytes; lower [input] header_bytes")
    size = None if length is None else length - given.header_bytes
    extent = Extent(path, given.header_bytes, size, 0)
    return one_stream(given.format, given.channels or 1, [extent])


def _as_described(recording: Recording, given: Input) -> Recording:
    if given.format not in (None, recording.datatype):
        raise InputError(
            f"holds {recording.datatype}, but [input] format is {given.format}; remove that key"
        )
    if given.channels not in (None, recording.channels):
        raise InputError(
            f"has {recording.channels} channels, but the description's channels is "
            f"{given.channels}; correct or remove that key"
        )
    if given.swap_iq and not recording.is_complex:
        raise InputError("holds real samples, which have no I and Q; remove [input] swap_iq")
    if recording.samples == 0:
        raise InputError("has no whole sample; check that the recording ran and was copied whole")
    if given.interleave == "pulse" and recording.channels > 1:
        if recording.interleave == "ports":
            raise InputError("keeps its channels apart; remove [input] interleave")
        recording = replace(recording, interleave="pulse")
    return replace(recording, swap_iq=given.swap_iq)
