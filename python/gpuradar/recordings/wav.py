# SPDX-License-Identifier: GPL-3.0-or-later
"""WAV and RF64 files. Left is I and right is Q; a mono file holds real samples.

The standard library's reader takes neither floats nor RF64, and doesn't say where samples start.
"""

import struct
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..support.errors import InputError
from .recording import Extent, Recording, one_stream

PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
COMPONENTS = {
    (PCM, 8): "u8",
    (PCM, 16): "i16_le",
    (PCM, 32): "i32_le",
    (FLOAT, 32): "f32_le",
    (FLOAT, 64): "f64_le",
}
UNKNOWN_SIZES = (0, 0xFFFFFFFF)  # left by RF64, and by a recorder that was stopped


def is_wav(start: bytes) -> bool:
    return start[:4] in (b"RIFF", b"RF64") and start[8:12] == b"WAVE"


def open_wav(path: Path) -> Recording:
    with path.open("rb") as file:
        try:
            chunks, size = _chunks_before_samples(file)
            coding, tracks, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
            if coding == EXTENSIBLE:
                (coding,) = struct.unpack_from("<H", chunks[b"fmt "], 24)
            if size in UNKNOWN_SIZES and b"ds64" in chunks:
                (size,) = struct.unpack_from("<Q", chunks[b"ds64"], 8)
        except (struct.error, KeyError):
            raise InputError("has a broken WAV header; export it again") from None
        offset = file.tell()
    if (coding, bits) not in COMPONENTS or tracks not in (1, 2):
        raise InputError(
            f"has {tracks} tracks of {bits} bits in WAV coding {coding}; export it as stereo or "
            "mono, in 8-, 16- or 32-bit PCM or in floats"
        )
    rest = path.stat().st_size - offset
    extent = Extent(path, offset, rest if size in UNKNOWN_SIZES else min(size, rest), 0)
    datatype = ("c" if tracks == 2 else "r") + COMPONENTS[coding, bits]
    return replace(one_stream(datatype, 1, [extent]), sample_rate=float(rate) or None)


def _chunks_before_samples(file: BinaryIO) -> tuple[dict[bytes, bytes], int]:
    """The start of each of them, and the samples' stated size. Leaves the file at the samples."""
    chunks: dict[bytes, bytes] = {}
    file.seek(12)
    while True:
        name, size = struct.unpack("<4sI", file.read(8))
        if name == b"data":
            return chunks, size
        following = file.tell() + size + size % 2
        if name in (b"fmt ", b"ds64"):
            chunks[name] = file.read(min(size, 40))
        file.seek(following)
