# SPDX-License-Identifier: GPL-3.0-or-later
"""A bad argument is refused at construction, with its name, its value and what is allowed."""

import re
from math import inf, nan

import numpy as np
import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar import antenna, layout, waveform

CPU = {"backend": "cpu"}
SHAPE = {"sample_rate": 10e6, "prf": 5000, "pulses_per_cpi": 16, "samples_per_pulse": 200}
PULSES = layout.pulses(**SHAPE, channels=3, carrier_frequency=3e9)
UNGATED = layout.pulses(**SHAPE, gated=False)
CHIRP = waveform.lfm(4e-6, 5e6)
MAPS = gpuradar.mtd(PULSES.searching(1), output="complex", **CPU).output_layout()
DETECTIONS = gpuradar.cfar(MAPS, **CPU).output_layout()
PLOTS = gpuradar.plot_extractor(DETECTIONS, **CPU).output_layout()
DATA = np.zeros((1, 3, 16, 200), np.complex64)

# Arguments that each block accepts. Its stream comes first.
BLOCKS = {
    "pulse_framer": {"pulses": PULSES},
    "ddc": {"input": PULSES, "if_frequency": 1e6, "decimation": 2},
    "stream_ddc": {"sample_rate": 40e6, "if_frequency": 70e6, "decimation": 4},
    "beamformer": {"input": PULSES, "spacing": 0.05, "angles_deg": [0]},
    "pulse_compression": {"input": PULSES, "waveform": CHIRP},
    "range_fft": {"input": PULSES, "waveform": CHIRP},
    "mti": {"input": PULSES},
    "mtd": {"input": PULSES},
    "mtd_fir": {"input": PULSES, "clutter_width_mps": 1},
    "cfar": {"input": MAPS},
    "clutter_map": {"input": MAPS},
    "plot_extractor": {"input": DETECTIONS},
    "monopulse": {"input": PLOTS, "azimuth_slope": 0.5},
    "report_joiner": {"inputs": [DETECTIONS]},
    "cpi_merger": {"inputs": [MAPS.cpi_share(0, 2), MAPS.cpi_share(1, 2)]},
    "range_merger": {"inputs": [MAPS]},
    "simulator": {"pulses": PULSES, "waveform": CHIRP, "scene": gpuradar.scene()},
    "repeat_source": {"stream": PULSES, "data": DATA},
    "file_source": {"streams": [[gpuradar.extent(__file__)]], "item_size": 8, "sample_rate": 1e6},
    "detection_sink": {"input": DETECTIONS},
    "plot_sink": {"input": PLOTS},
    "map_sink": {"input": MAPS, "path": "maps.npy"},
    "map_probe": {"input": MAPS},
    "json_sink": {"plots": PLOTS},
    "asterix_sink": {"plots": PLOTS},
    "sigmf_sink": {"pulses": UNGATED, "path": "capture"},
    "pulse_train": {"pulses": UNGATED, "waveform": CHIRP},
    "radio_monitor": {"pulses": UNGATED},
    "leakage_lock": {"pulses": UNGATED, "waveform": CHIRP},
    "cpi_packer": {"input": MAPS},
    "cpi_unpacker": {"output": MAPS},
}
VALUES = {
    "layout.pulses": (layout.pulses, SHAPE),
    "waveform.lfm": (waveform.lfm, {"duration": 1e-6, "bandwidth": 1e6}),
    "waveform.nlfm": (waveform.nlfm, {"duration": 1e-6, "bandwidth": 1e6}),
    "waveform.barker": (waveform.barker, {"duration": 1e-6}),
    "waveform.frank": (waveform.frank, {"duration": 1e-6, "chips": 4}),
    "waveform.p4": (waveform.p4, {"duration": 1e-6, "chips": 4}),
    "waveform.measured": (waveform.measured, {"samples": [1, 1j], "sample_rate": 1e6}),
    "antenna.fixed": (antenna.fixed, {"azimuth_deg": 0}),
    "antenna.stepped": (antenna.stepped, {"azimuths_deg": [0, 10]}),
    "antenna.rotating": (antenna.rotating, {"rpm": 12}),
}
MAKERS = VALUES | {name: (getattr(gpuradar, name), good | CPU) for name, good in BLOCKS.items()}

CANCELLER = {"canceller_pulses": [-1, 17, 99], "output": ["db"]}
WINDOW = {"window": ["hanning"]}
PFA = {"pfa": [0, -1, 1, nan], "capacity": [-1]}
BAD_NUMBERS_AND_NAMES = {
    "layout.pulses": {
        "sample_rate": [0, -1, nan, inf],
        "prf": [0, nan],
        "pulses_per_cpi": [0, 65537],
        "samples_per_pulse": [0, 2001],
        "channels": [0, 1025],
        "carrier_frequency": [-1, nan],
        "window_delay": [-1, inf],
        "system_delay": [nan],
        "type": ["int8"],
    },
    "waveform.lfm": {"duration": [0, -1, nan], "bandwidth": [0, inf]},
    "waveform.nlfm": {"sidelobe_db": [5, nan]},
    "waveform.barker": {"chips": [6]},
    "waveform.frank": {"chips": [0, 12]},
    "waveform.p4": {"chips": [-1]},
    "waveform.measured": {"sample_rate": [0]},
    "antenna.fixed": {"azimuth_deg": [400, nan], "elevation_deg": [91]},
    "antenna.stepped": {"dwell_cpis": [0]},
    "antenna.rotating": {"rpm": [nan], "sectors": [-1]},
    "pulse_framer": {"format": ["cs12", "ri16_le"], "interleave": ["row"], "first_cpi": [2**62]},
    "ddc": {
        "if_frequency": [nan],
        "decimation": [0, -2],
        "bandwidth": [nan, 6e6],
        "phase": ["free"],
    },
    "stream_ddc": {
        "sample_rate": [0],
        "if_frequency": [inf],
        "decimation": [0],
        "type": ["int8"],
        "bandwidth": [30e6],
        "channels": [0],
    },
    "beamformer": WINDOW | {"spacing": [0, -1, nan]},
    "pulse_compression": WINDOW
    | {"mismatched_taps": [-1, 39, 201], "main_lobe": [-1], "max_length": [-1, 201]},
    "range_fft": WINDOW,
    "mti": {"pulses": [1, 17]},
    "mtd": WINDOW | CANCELLER | {"bins": [-1, 15, 65537], "central_bins": [-2]},
    "mtd_fir": CANCELLER
    | {
        "clutter_width_mps": [0, nan, 500],
        "clutter_to_noise_db": [200, nan],
        "sidelobe_db": [5],
        "bins": [-1, 5000],
    },
    "cfar": PFA
    | {
        "kind": ["cago"],
        "train_range": [-1, 0, 1025],
        "guard_range": [-1, 150],
        "train_doppler": [-1, 8],
        "guard_doppler": [-1, 8],
        "multiplier": ["fast"],
        "os_rank": [0, 24, nan],
    },
    "clutter_map": PFA
    | {
        "weight": [0, 8, nan],
        "doppler_bins": [-1],
        "censor_scans": [-1],
        "freeze_after_scans": [-1],
    },
    "plot_extractor": {"resolve_db": [-1, nan]},
    "monopulse": {"azimuth_slope": [nan], "elevation_slope": [inf]},
    "simulator": {"cpis": [2**62]},
    "file_source": {"item_size": [0], "sample_rate": [0, nan]},
    "detection_sink": {"keep": [-2]},
    "plot_sink": {"keep": [-2]},
    "map_probe": {"max_rows": [0], "max_cells": [-1], "interval": [-1, nan]},
    "json_sink": {"start_time": [nan]},
    "asterix_sink": {"start_time": [inf], "sac": [256], "sic": [-1]},
    "sigmf_sink": {"format": ["cs12"]},
    "pulse_train": {"mode": ["cw"], "start_time": [-1], "amplitude": [0, 2], "format": ["cs12"]},
    "radio_monitor": {"format": ["cs12"], "start_time": [nan], "timeout": [-1]},
    "leakage_lock": {"format": ["cs12"], "threshold_db": [-1], "if_frequency": [nan]},
}


def scene_with(kind, **fields):
    return {"scene": gpuradar.scene(**{f"{kind}s": [getattr(gpuradar, kind)(**fields)]})}


BAD_OTHERS = [
    ("pulse_framer", {"gains": [1, 1]}, "gains has 2 values.* each of the 3 channels"),
    ("ddc", {"taps": [1, 1]}, "taps has 2 values.* odd"),
    ("ddc", {"taps": [1, nan, 1]}, "taps has 3 values.* finite"),
    ("stream_ddc", {"taps": [1, -2, 1]}, "taps sum to 0.* low-pass"),
    ("stream_ddc", {"if_frequency": 20e6}, r"if_frequency is 2e\+07.* from every multiple"),
    ("beamformer", {"angles_deg": []}, "angles_deg is 0.* from 1"),
    ("beamformer", {"angles_deg": [100]}, "angles_deg is 100.* -90 to 90"),
    ("beamformer", {"weights": [[1, 1]]}, "weights has 2 values.* 3"),
    ("beamformer", {"input": layout.pulses(**SHAPE)}, "carrier_frequency is 0.* need"),
    ("pulse_compression", {"waveform": waveform.lfm(1e-3, 1e6)}, "duration is 0.001.* 2e-05"),
    ("pulse_compression", {"waveform": waveform.lfm(4e-6, 2e7)}, r"bandwidth is 2e\+07.* 1e\+07"),
    ("pulse_compression", {"window": "taylor", "sidelobe_db": -35}, "sidelobe_db is -35.* 13"),
    ("range_fft", {"waveform": waveform.barker(13e-6)}, 'kind is "barker".* "lfm"'),
    ("mti", {"taps": [0, 0]}, "taps has 2 values.* not all zero"),
    ("mti", {"taps": [1] * 17}, r"\btaps is 17.* 1 to 16"),
    ("mtd", {"canceller_taps": [1, nan]}, "canceller_taps has 2 values.* finite"),
    ("mtd", {"canceller_taps": [1] * 17}, "canceller_taps is 17.* 1 to 16"),
    ("mtd_fir", {"matrix": [[1] * 15]}, "matrix has 15 values.* 16"),
    ("monopulse", {"azimuth_slope": 0}, "azimuth_slope and elevation_slope are 0.* must be given"),
    ("monopulse", {"azimuth_curve": [(0, 0)]}, "azimuth_curve has 1 point.* at least 2"),
    ("monopulse", {"azimuth_curve": [(0, 0), (1, 2), (2, 1)]}, "ratio 1 at 2 .* rise or fall"),
    ("monopulse", {"azimuth_curve": [(0, 0), (0, 1)]}, "azimuth_curve.* at 0 degrees.* rise"),
    ("monopulse", {"elevation_curve": [(0, 0), (1, inf)]}, "elevation_curve is inf.* finite"),
    ("monopulse", {"elevation_curve": [(nan, 0), (1, 1)]}, "elevation_curve is nan.* finite"),
    ("monopulse", {"azimuth_calibration": 0}, "azimuth_calibration is 0.* above 0"),
    *(
        (name, {"inputs": []}, "inputs is 0.* from 1")
        for name in BLOCKS
        if "inputs" in BLOCKS[name]
    ),
    ("cpi_merger", {"inputs": [MAPS, MAPS]}, "input.* must"),
    ("cpi_merger", {"unbroken": True}, "unbroken is true, but that needs the framers"),
    ("range_merger", {"inputs": [MAPS, MAPS]}, "cells from 0.* from 200"),
    ("simulator", scene_with("target", snr_db=9, swerling=5), "swerling is 5.* 0 to 4"),
    ("simulator", scene_with("target", snr_db=9, range_m=-1), "range_m is -1.* from 0"),
    ("simulator", scene_with("target"), "neither snr_db nor rcs_m2.* one of the two"),
    ("simulator", scene_with("clutter", width_mps=-1), "width_mps is -1.* from 0"),
    ("simulator", {"scene": gpuradar.scene(receiver="dish")}, 'receiver is "dish".* monopulse'),
    ("repeat_source", {"data": DATA[:, :1]}, "data has 25600 bytes.* 76800"),
    ("repeat_source", {"paced": True}, "paced is true.* as_samples"),
    ("file_source", {"streams": []}, "streams is 0.* from 1"),
    ("waveform.measured", {"samples": [0, 0]}, "replica has 2 values.* not all zero"),
    ("antenna.stepped", {"elevations_deg": [1, 2, 3]}, "elevations_deg has 3.* each of the 2"),
]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(maker, **changes):
    make, good = MAKERS[maker]
    with pytest.raises(ValueError) as raised:
        make(**good | changes)
    return str(raised.value)


def check_refused(maker, name, value):
    message = refusal(maker, **{name: value})
    said = re.search(rf'\b{name} is "?([^\s",]+).* but .*(must|needs|can\'t|leaves)', message)
    assert said, message
    assert said[1] == value if isinstance(value, str) else f"{float(said[1]):g}" == f"{value:g}"


@pytest.mark.parametrize("maker", MAKERS)
def test_the_arguments_that_the_other_tests_spoil_are_good(maker):
    make, good = MAKERS[maker]
    assert make(**good) is not None


@pytest.mark.parametrize(
    ("maker", "name", "value"),
    [
        (maker, name, value)
        for maker, arguments in BAD_NUMBERS_AND_NAMES.items()
        for name, values in arguments.items()
        for value in values
    ],
)
def test_a_bad_number_or_name_is_refused(maker, name, value):
    check_refused(maker, name, value)


@pytest.mark.parametrize(("maker", "changes", "message"), BAD_OTHERS)
def test_a_bad_list_or_combination_is_refused(maker, changes, message):
    assert re.search(message, refusal(maker, **changes))


@pytest.mark.parametrize("block", BLOCKS)
def test_a_bad_placement_is_refused(block):
    for name, value in (("backend", "opencl"), ("device", -1), ("lane", -1)):
        check_refused(block, name, value)


ANY_KIND = {"stream_ddc", "file_source", "cpi_merger", "cpi_packer", "cpi_unpacker"}


@pytest.mark.parametrize("block", sorted(BLOCKS.keys() - ANY_KIND))
def test_a_stream_of_the_wrong_kind_is_refused(block):
    name = next(iter(BLOCKS[block]))
    wrong = DETECTIONS if BLOCKS[block][name] is PLOTS else PLOTS
    message = refusal(block, **{name: [wrong] if name == "inputs" else wrong})
    assert re.search(rf"(input|layout) is .*{wrong.kind}.*, but must be", message)


@pytest.mark.parametrize("block", ["detection_sink", "plot_sink", "map_sink"])
def test_a_path_that_cant_be_written_is_refused(block):
    make, good = MAKERS[block]
    with pytest.raises((ValueError, RuntimeError, OSError), match=r"absent/out.*No such file"):
        make(**good | {"path": "absent/out"})
