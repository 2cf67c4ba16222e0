# SPDX-License-Identifier: GPL-3.0-or-later
"""WAV files as sound cards and their recorders leave them."""

import struct

import numpy as np
import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar import InputError
from gnuradio.gpuradar.recordings import decoded, open_recording, read_samples
from harness import RATE, noise
from recorded import assert_holds, opened
from reference import SPEED_OF_LIGHT
from small_recording import CUBE, RADAR, STREAMS, described, stored

X = STREAMS[0]
DATA = stored(X).tobytes()
LIST = b"LIST\x05\0\0\0INFOa\0"


def header(size, tracks=2, bits=16, rate=RATE, after=0):
    frame = tracks * bits // 8
    form = struct.pack("<IHHIIHH", 16, 1, tracks, int(rate), int(rate) * frame, frame, bits)
    riff, data = (struct.pack("<I", each % 2**32) for each in (36 + size + after, size))
    return b"RIFF" + riff + b"WAVEfmt " + form + b"data" + data


def wav(folder, data, **form):
    (folder / "a.wav").write_bytes(header(len(data), **form) + data)
    return folder / "a.wav"


@pytest.mark.parametrize("bits", [8, 24])
def test_8_and_24_bits_give_the_maps_of_their_samples(tmp_path, backend, bits):
    if bits == 8:
        x, data = X, (stored(X) // 256 + 128).astype("u1").tobytes()
    else:
        x = (X + np.roll(X, 1) / 2**16).astype("c8")  # so that the lowest byte counts
        data = stored(x, "<i4").view("u1").reshape(-1, 4)[:, 1:].tobytes()
    path = wav(tmp_path, data, bits=bits)
    assert_holds(opened(path), x)
    found = gpuradar.process(described(input={"path": path}), backend=backend)
    assert np.array_equal(found.maps, gpuradar.process(RADAR, x, backend=backend).maps)


def test_a_true_rate_may_lie_between_the_whole_ones(tmp_path):
    path = wav(tmp_path, DATA)
    radar = gpuradar.Radar(described(radar={"sample_rate": RATE + 0.6}, input={"path": path}))
    assert radar.pulses.sample_rate == RATE + 0.6
    with pytest.raises(InputError, match="override_metadata"):
        opened(path, {"sample_rate": RATE + 2})


@pytest.mark.parametrize(
    ("stated", "tail"),
    [
        (0, b""),
        (4000, b""),
        (2**32 - 1, b""),
        (2**30, b""),
        (len(DATA), LIST),
        (len(DATA), LIST[:10]),
    ],
    ids=["zero", "stale", "unknown", "cut short", "a chunk follows", "part of one follows"],
)
def test_the_samples_end_where_they_truly_do(tmp_path, stated, tail):
    (tmp_path / "a.wav").write_bytes(header(stated, after=len(LIST) * bool(tail)) + DATA + tail)
    found = opened(tmp_path / "a.wav")
    assert_holds(found, X)
    assert found.bytes_left_over == 0


def test_a_size_that_wrapped_at_4_gib_is_unwrapped(tmp_path):
    with (tmp_path / "a.wav").open("wb") as file:
        file.seek(file.write(header(2**32 + len(DATA), after=len(LIST))) + 2**32)
        file.write(DATA + LIST)
    assert_holds(opened(tmp_path / "a.wav").between(2**30), X)


def test_more_tracks_are_channels_as_the_description_counts_them(tmp_path):
    path = wav(tmp_path, stored(CUBE.reshape(2, -1).T).tobytes(), tracks=4)
    assert_holds(opened(path, {"channels": 2}), STREAMS)
    assert_holds(
        open_recording(path, channels=4).between(0, 1), STREAMS[:, :1].T.copy().view("f4").T
    )
    with pytest.raises(InputError, match="channels to 4 if real, or to 2 for pairs"):
        opened(path)


CARD, SWEEP, PERIOD, FIRST, BANDWIDTH = 48_000, 240, 491.37, 333.4, 300e6
RANGE = 15.2


def coffee_can(folder, sign=1, silent=(0, 0), **keys):
    """A triangle's beat from a still reflector, beside a square wave whose levels droop."""
    age = (np.arange(20_000) - FIRST) % PERIOD
    rising = age < SWEEP
    height = np.where(rising, age / SWEEP, (PERIOD - age) / (PERIOD - SWEEP))
    beat = 0.3 * np.cos(4 * np.pi * RANGE / SPEED_OF_LIGHT * BANDWIDTH * height)
    sync = sign * 0.5 * np.where(rising, np.exp(-age / 200), -np.exp((SWEEP - age) / 200))
    frames = np.stack([sync, beat], axis=1) + 1e-3 * noise((len(age), 2), seed=1).real
    frames[slice(*silent)] = 0
    path = wav(folder, (frames * 2**15).astype("<i2").tobytes(), rate=CARD)
    sizes = {"pulses_per_cpi": 8, "samples_per_pulse": SWEEP}
    return {
        "radar": {"mode": "fmcw", "carrier_frequency": 2.4e9} | sizes,
        "input": {"path": path, "sync_channel": 0} | keys,
        "waveform": {"duration": SWEEP / CARD, "bandwidth": BANDWIDTH},
    }


@pytest.mark.parametrize(("sign", "level"), [(1, "high"), (-1, "low")])
def test_a_sync_channel_gives_the_sweeps_and_the_prf(tmp_path, backend, sign, level):
    found = gpuradar.process(coffee_can(tmp_path, sign, sync_level=level), backend=backend)
    assert found.summary["description"]["radar"]["prf"] == pytest.approx(CARD / PERIOD, rel=1e-4)
    assert found.plots["cpi"].tolist() == list(range(5))
    assert found.plots["range_m"] == pytest.approx([RANGE] * 5, abs=0.05)
    again = gpuradar.process(found.summary["description"], backend=backend)
    assert np.array_equal(again.maps, found.maps)


def test_sweeps_start_between_samples_so_that_a_still_echo_stays_still(tmp_path):
    sweeps = read_samples(gpuradar.Radar(coffee_can(tmp_path)).recording).reshape(-1, SWEEP)
    changes = np.diff(sweeps[:, 8:-8], axis=0)
    assert changes.std() < 0.01 * sweeps.std()  # whole samples would leave 40%


@pytest.mark.parametrize("piece_bytes", [decoded.PIECE_BYTES, 3000], ids=["small", "large"])
def test_sweeps_that_the_sync_lacks_are_a_gap(tmp_path, monkeypatch, piece_bytes):
    monkeypatch.setattr(decoded, "PIECE_BYTES", piece_bytes)
    found = gpuradar.process(coffee_can(tmp_path, silent=(5100, 7100)), backend="cpu")
    assert (found.plots["cpi"].tolist(), found.summary["gaps"]) == ([0, 2, 3, 4], 1)


def test_a_sync_is_not_taken_for_i(tmp_path):
    description = coffee_can(tmp_path, sync_channel=None, gated=False)
    description["radar"]["prf"] = CARD / PERIOD
    with pytest.raises(InputError, match=r"on the left.* sync_channel = 0"):
        gpuradar.Radar(description)


@pytest.mark.parametrize(
    ("section", "keys", "words"),
    [
        ("input", {"sync_channel": 1}, "no steady square wave in channel 1|check .* sync_channel"),
        ("input", {"sync_channel": 2}, "channels 0 to 1"),
        ("input", {"sync_channel": None}, "prf is missing"),
        ("radar", {"samples_per_pulse": 300}, "for 240 samples at a time"),
        ("radar", {"prf": 50}, "97.68.* sweeps a second"),
    ],
)
def test_a_sync_that_does_not_fit_is_refused(tmp_path, section, keys, words):
    description = coffee_can(tmp_path)
    description[section] |= keys
    with pytest.raises(InputError, match=words):
        gpuradar.Radar(description)
