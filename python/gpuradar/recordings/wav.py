# SPDX-License-Identifier: GPL-3.0-or-later
"""WAV and RF64 files. Left is I and right is Q; a mono file holds real samples.

The standard library's reader takes neither floats nor RF64, and doesn't say where samples start.
"""

import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..support import limits
from ..support.errors import InputError
from .recording import Extent, Recording, one_stream

PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
COMPONENTS = {  # by the bytes that a value takes
    (PCM, 1): "o8",
    (PCM, 2): "i16_le",
    (PCM, 3): "i24_le",
    (PCM, 4): "i32_le",
    (FLOAT, 4): "f32_le",
    (FLOAT, 8): "f64_le",
}
UNKNOWN_SIZES = (0, 0xFFFFFFFF)  # left by RF64, and by a recorder that was stopped
WRAP = 1 << 32
CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")


def open_wav(path: Path, channels: int | None = None, is_real: bool = False) -> Recording:
    """Opens a WAV file. Each track is a channel if `is_real`, or if there are `channels` tracks."""
    length = path.stat().st_size
    with path.open("rb") as file:
        try:
            riff_size, chunks, stated = _chunks_before_samples(file)
            coding, tracks, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
            if coding == EXTENSIBLE:
                (coding,) = struct.unpack_from("<H", chunks[b"fmt "], 24)
            if stated in UNKNOWN_SIZES and b"ds64" in chunks:
                riff_size, stated = struct.unpack_from("<QQ", chunks[b"ds64"])
        except (struct.error, KeyError):
            raise InputError("has a broken WAV header; export it again") from None
        offset = file.tell()
        size = _true_size(file, offset, stated, riff_size, length)
    component = COMPONENTS.get((coding, -(-bits // 8)))
    if component is None or not 1 <= tracks <= limits.CHANNELS:
        raise InputError(
            f"has {tracks} tracks of {bits} bits in WAV coding {coding}; export it as PCM or floats"
        )
    notes = []
    if is_real or tracks in (1, channels):
        datatype, channels = "r" + component, tracks
        notes += [f"Reading the {tracks} tracks as real channels"] * (tracks > 1 and not is_real)
    elif tracks == 2 or tracks == 2 * (channels or 0):
        datatype, channels = "c" + component, tracks // 2
    else:
        pairs = f", or to {tracks // 2} for pairs of I and Q" if tracks % 2 == 0 else ""
        raise InputError(f"has {tracks} tracks; set [radar] channels to {tracks} if real{pairs}")
    if size != stated and stated not in UNKNOWN_SIZES:
        notes.append(
            f"The WAV header states {stated} bytes of samples; reading the {size} there are"
        )
    recording = one_stream(datatype, channels, [Extent(path, offset, size, 0)])
    return replace(recording, sample_rate=float(rate) or None, rate_step=1.0, notes=tuple(notes))


def _chunks_before_samples(file: BinaryIO) -> tuple[int, dict[bytes, bytes], int]:
    """The file's stated size, the start of each of those chunks, and the samples' stated size.

    Leaves the file at the samples.
    """
    chunks: dict[bytes, bytes] = {}
    (riff_size,) = struct.unpack("<4xI4x", file.read(12))
    while True:
        name, size = struct.unpack("<4sI", file.read(8))
        if name == b"data":
            return riff_size, chunks, size
        if not any(name):
            raise KeyError("data")
        following = file.tell() + size + size % 2
        if name in (b"fmt ", b"ds64"):
            chunks[name] = file.read(min(size, 40))
        file.seek(following)


def _true_size(file: BinaryIO, offset: int, stated: int, riff_size: int, length: int) -> int:
    """The bytes of samples.

    The stated size may have wrapped at 4 GiB, or be from before the recorder was stopped. It holds
    only where the file's end or other chunks follow it. Otherwise the samples run to the end.
    """
    for size in reversed(range(stated, length - offset + 1, WRAP)):
        for end in {offset + size, offset + size + size % 2}:  # some writers leave out the padding
            if _only_chunks_follow(file, end, riff_size, length):
                return size
    return length - offset


def _only_chunks_follow(file: BinaryIO, position: int, riff_size: int, length: int) -> bool:
    while position < length:
        file.seek(position)
        head = file.read(8)
        if re.match(rb"ID3[\x02-\x04]\x00", head) or (head[:3], length - position) == (b"TAG", 128):
            return True  # a music player's tag
        if len(head) < 8 or not CHUNK_NAME.fullmatch(head[:4]):
            return False
        (size,) = struct.unpack("<I", head[4:])
        position += 8 + size + size % 2
    # The last chunk may lack its padding, or have been cut short in a copy.
    return position <= length + 1 or (position - 8 - riff_size) % WRAP in (0, 1)
