# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a recording's format, and holds it to what the description says of it."""

import stat
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..description import STANDARD_INPUT, Input
from ..description.sources import LANES
from ..keys.reader import Table
from ..support.errors import InputError, reading
from . import captures, file_meta, sigmf, signatures, wav
from .arrays.axes import Sizes
from .arrays.choosing import open_array
from .parts import expanded, joined_raw, one_after_another
from .recording import Extent, Recording, one_stream, sample_bytes, side_by_side

RAW, SIGMF, FILE_META = "raw", "SigMF", "File Meta Sink"
IN_TIME = "if the files follow one another in time, list them as [input] parts"


def open_recording(
    path: str | Path | Sequence[str | Path],
    *,
    format: str | None = None,
    channels: int | None = None,
    interleave: str = "sample",
    header_bytes: int = 0,
    swap_iq: bool = False,
    variable: str | Sequence[str] | None = None,
    axes: Sequence[str] | None = None,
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
        "variable": variable,
        "axes": axes,
    }
    return open_input(Table(Input).read(keys, "[input]", Path.cwd()))


def open_input(given: Input, sizes: Sizes | None = None) -> Recording:
    """Opens the files of an [input]. `sizes` tell an array's axes apart."""
    paths = expanded(given.parts) if given.parts else list(given.path)
    if not paths:
        raise InputError("[input] path is missing; add it, or give --input FILE")
    if len(set(paths)) < len(paths):
        key = "parts" if given.parts else "path"
        raise InputError(f"[input] {key} names a file twice; give each once")
    each, notes = given, tuple[str, ...]()
    if given.is_capture and given.path:
        if len(paths) == 1:
            with reading(paths[0]):
                paths, notes = captures.parts_from(paths[0], _cpi_bytes(given, sizes))
        if len(paths) > 1:
            each = given = replace(given, path=(), parts=tuple(paths))
    if given.is_capture and len(paths) > 1:
        paths = captures.in_order(paths, _cpi_bytes(given, sizes))
    if len(given.path) > 1:
        each, sizes = replace(given, channels=None), sizes and replace(sizes, channels=1)
    if len(paths) > 1 and given.parts:
        recording = _open_parts(paths, given, sizes)
    else:
        channels = [_open_file(path, each, sizes) for path in paths]
        recording = side_by_side(channels, paths, trust_start=given.override_metadata)
    with reading(name_of(given)):
        recording = replace(recording, notes=(*recording.notes, *notes))
        return _as_described(captures.in_lanes(recording, given), given, sizes)


def _cpi_bytes(given: Input, sizes: Sizes | None) -> int | None:
    if sizes is None or given.datatype is None:
        return None
    channels = captures.stored_channels(given) or 1
    return sizes.pulses * sizes.window * channels * sample_bytes(given.datatype)


def name_of(given: Input) -> str:
    names = ["standard input" if p == STANDARD_INPUT else str(p) for p in given.path or given.parts]
    return f"{names[0]} to {names[-1]}" if len(given.parts) > 2 else ", ".join(names)


def is_raw(path: Path, datatype: str | None) -> bool:
    """Whether a file holds only samples. `datatype` is any format that was given for it."""
    return _kind_of(path, datatype)[0] == RAW


def _open_parts(paths: list[Path], given: Input, sizes: Sizes | None) -> Recording:
    raw = []
    for path in paths:
        with reading(path):
            if not stat.S_ISREG(path.stat().st_mode):
                raise InputError("is no plain file, which each of [input] parts must be")
            if path.stat().st_size or path != paths[-1]:  # a recorder may open one too many
                raw.append(is_raw(path, given.format))
    paths = paths[: len(raw)]
    parts = [_open_file(path, given, sizes) for path in paths]
    if not all(raw):
        return one_after_another(parts, paths)
    start = given.header_bytes
    files = [Extent(path, start, path.stat().st_size - start, 0) for path in paths]
    return joined_raw(parts[0].datatype, parts[0].channels, files)


def _open_file(path: Path, given: Input, sizes: Sizes | None) -> Recording:
    with reading(path):
        kind, path = _kind_of(Path("/dev/stdin") if path == STANDARD_INPUT else path, given.format)
        recording = _open_kind(kind, path, given, sizes)
        if given.recorded_lanes and kind != RAW:
            raise InputError(f"is {kind}, and not a DCA1000's capture; remove [input] format")
        if given.header_bytes and kind != RAW:
            raise InputError("says itself where its samples start; remove [input] header_bytes")
        if (given.variable or given.axes) and recording.axes is None:
            key = "variable" if given.variable else "axes"
            raise InputError(f"is {kind}, and holds no arrays; remove [input] {key}")
        return recording


def _kind_of(path: Path, datatype: str | None) -> tuple[str, Path]:
    """A file's format, and the file that states it. Its first bytes go before its ending."""
    if metadata := sigmf.metadata_of(path):
        return SIGMF, metadata
    facts, ending = path.stat(), path.suffix.lower()
    if stat.S_ISDIR(facts.st_mode):
        raise InputError("is a folder; give the recording's file")
    if not stat.S_ISREG(facts.st_mode):
        return RAW, path
    if facts.st_size == 0:
        raise InputError("is empty; check that the recording ran and was copied whole")
    if ending in signatures.PACKED_ENDINGS:
        raise InputError(signatures.PACKED)
    if ending in sigmf.BY_ENDING:
        return SIGMF, path
    start, detached = _start_of(path), Path(f"{path}.hdr")
    if file_meta.is_file_meta(start):
        return FILE_META, path
    if detached.is_file() and file_meta.is_file_meta(_start_of(detached)):
        return FILE_META, detached
    if kind := signatures.format_of(start) or signatures.BY_ENDING.get(ending):
        return kind, path
    if datatype is None and ending in signatures.TEXT_ENDINGS:
        return signatures.TEXT, path
    if datatype is None and (metadata := sigmf.metadata_of(path, search=True)):
        return SIGMF, metadata
    return RAW, path


def _open_kind(kind: str, path: Path, given: Input, sizes: Sizes | None) -> Recording:
    if kind == RAW:
        return _open_raw(path, given)
    if kind == SIGMF:
        return sigmf.BY_ENDING[path.suffix.lower()](path)
    if kind == FILE_META:
        data = path.with_suffix("") if path.suffix.lower() == ".hdr" else path
        if not data.is_file():
            raise InputError(f"holds only headers; put {data.name} beside it")
        return file_meta.open_file_meta(data, path, given.format, given.channels)
    if kind == signatures.WAV:
        return wav.open_wav(path, given.channels, is_real=given.sync_channel is not None)
    return open_array(path, kind, given, sizes)


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(signatures.START_BYTES)


def _open_raw(path: Path, given: Input) -> Recording:
    length = path.stat().st_size if path.is_file() else None
    if length:
        signatures.check_raw(_start_of(path), has_header=given.header_bytes > 0)
    if given.datatype is None:
        raise InputError(
            'has no metadata; set [input] format, such as "ci16_le" or "fc32", or give the '
            f"recording's {sigmf.META} file"
        )
    if length is not None and given.header_bytes >= length:
        raise InputError(f"has only {length} bytes; lower [input] header_bytes")
    size = None if length is None else length - given.header_bytes
    extent = Extent(path, given.header_bytes, size, 0)
    has_sync = given.sync_channel is not None and len(given.path) < 2
    return one_stream(given.datatype, captures.stored_channels(given) or 1 + has_sync, [extent])


def _as_described(recording: Recording, given: Input, sizes: Sizes | None) -> Recording:
    hint = f", or {IN_TIME}" if len(given.path) > 1 else ""
    if given.datatype not in (None, recording.datatype, recording.datatype.replace("o8", "u8")):
        raise InputError(
            f"holds {recording.datatype}, but [input] format is {given.format}; remove that key"
        )
    if given.channels not in (None, recording.receivers):
        if sizes and sizes.receivers:
            cure = (
                "give the recording's own configuration"
                if sizes.config
                else "correct [array] receivers"
            )
            raise InputError(
                f"has {recording.receivers} channels, but {sizes.receivers}; {cure}{hint}"
            )
        raise InputError(
            f"has {recording.receivers} channels, but the description's channels is "
            f"{given.channels}; correct or remove that key{hint}"
        )
    if recording.lanes and (recording.channels, len(recording.streams)) != (LANES, 1):
        raise InputError("doesn't hold four lanes, interleaved by sample; remove [input] lanes")
    if recording.zero_filled and len(recording.streams) > 1:
        raise InputError("keeps its channels apart, as no DCA1000 does; remove [input] zero_filled")
    if given.swap_iq and not recording.is_complex:
        raise InputError("holds real samples, which have no I and Q; remove [input] swap_iq")
    if recording.samples == 0:
        raise InputError("has no whole sample; check that the recording ran and was copied whole")
    if given.interleave == "pulse" != recording.interleave and recording.channels > 1:
        if recording.interleave == "ports" or recording.axes:
            raise InputError(f"keeps its channels apart; remove [input] interleave{hint}")
        recording = replace(recording, interleave="pulse")
    return replace(recording, swap_iq=given.swap_iq)
