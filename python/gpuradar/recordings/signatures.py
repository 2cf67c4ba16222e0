# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a file's format from its first bytes, whatever it is named."""

import re

from ..support.errors import InputError

START_BYTES = 1 << 16
NPY, NPZ, MAT, MAT_73, HDF5, WAV, TEXT = ".npy", ".npz", "MAT", "MAT 7.3", "HDF5", "WAV", "text"
BY_ENDING = {".npy": NPY, ".npz": NPZ, ".mat": MAT, ".h5": HDF5, ".hdf5": HDF5, ".wav": WAV}
TEXT_ENDINGS = (".csv", ".tsv", ".txt")

SIGNATURES = {
    NPY: rb"\x93NUMPY",
    NPZ: rb"PK\x03\x04",
    MAT_73: rb"MATLAB.{118}(\x00\x02IM|\x02\x00MI)",
    MAT: rb"MATLAB \d|.{124}(\x00\x01IM|\x01\x00MI)(\x0e|\x0f|\x00{3}[\x0e\x0f])",
    HDF5: rb"(|.{512}|.{1024}|.{2048}|.{4096})\x89HDF\r\n\x1a\n",
    WAV: rb"(RIFF|RF64|BW64)....WAVE",
}
PACKED = "is compressed, and can't be streamed; unpack it first"
PACKED_ENDINGS = (".gz", ".xz", ".bz2", ".zst", ".7z", ".tgz")
UNREAD = {
    rb"\x1f\x8b\x08[\x00-\x1f]|\xfd7zXZ\x00|BZh\d1AY&SY": PACKED,
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf\x27\x1c": PACKED,
    rb"fLaC|OggS\x00|ID3[\x02-\x04]\x00|....ftyp|FORM....AIF|RIFX....WAVE|riff\x2e\x91\xcf\x11": (
        "is a sound file of another kind than WAV; export it as WAV"
    ),
    rb"\xd4\xc3\xb2\xa1\x02\x00|\x4d\x3c\xb2\xa1\x02\x00|\x0a\x0d\x0d\x0a....\x4d\x3c\x2b\x1a": (
        "is a capture of network packets; take the samples out of them"
    ),
    rb"TDSm": "is a TDMS file; export its samples as HDF5, .npy or text",
    rb"\x80[\x04\x05]\x95.{4}\x00{4}": "is a pickle, which is never read; use numpy.save",
}
TI_DEMO_PACKET = bytes([2, 1, 4, 3, 6, 5, 8, 7])


def format_of(start: bytes) -> str | None:
    """The format that a file's first bytes state, of those that are read. None if there is none."""
    for name, signature in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    return TEXT if _is_text(start) else None


def _is_text(start: bytes) -> bool:
    end = start[-1024:]
    numeric = len(re.findall(rb'[-+\d.,;eEij()"\s]', end)) > 0.9 * len(end)
    has_rows = len(re.findall(rb'\d[ij)"]*[,;\s]', end)) > len(end) / 64
    return numeric and has_rows and not re.search(rb"[\x00-\x08\x0e-\x1f]", start)


def check_raw(start: bytes, has_header: bool) -> None:
    """Refuses bytes that say they are something else than raw samples.

    With `has_header`, the user knows of a header and passes over it.
    """
    if start.count(TI_DEMO_PACKET) > 1 or start.startswith(TI_DEMO_PACKET):
        raise InputError(
            "is the serial output of TI's mmWave demo: point clouds, with no ADC samples; record "
            "those with a DCA1000"
        )
    if name := format_of(start):
        raise InputError(f"is {name}, which can't be read from a pipe; give it as a file")
    for signature, words in UNREAD.items():
        if re.match(signature, start, re.DOTALL) and not has_header:
            raise InputError(words)
