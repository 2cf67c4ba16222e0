# SPDX-License-Identifier: GPL-3.0-or-later
"""mmWave Studio's .mmwave.json: the structures of TI's mmWaveLink, in the units of a .cfg."""

from . import dca1000, ti
from .entries import Entry

SPAN = {"first chirp": "chirpStartIdx", "last chirp": "chirpEndIdx"}
CHANNELS = {"RX mask": "rxChannelEn", "TX mask": "txChannelEn", "cascading": "cascading"}
ADC = {"bits": "b2AdcBits", "format": "b2AdcOutFmt"}
PROFILE = {
    "id": "profileId",
    "start frequency": "startFreqConst_GHz",
    "idle time": "idleTimeConst_usec",
    "ADC start time": "adcStartTimeConst_usec",
    "ramp end time": "rampEndTime_usec",
    "TX phase": "txPhaseShifter",
    "slope": "freqSlopeConst_MHz_usec",
    "samples": "numAdcSamples",
    "sample rate": "digOutSampleRate",
}
CHIRP = SPAN | {
    "profile": "profileId",
    "frequency change": "startFreqVar_MHz",
    "slope change": "freqSlopeVar_KHz_usec",
    "idle time change": "idleTimeVar_usec",
    "ADC start change": "adcStartTimeVar_usec",
    "TX mask": "txEnable",
}
FRAME = SPAN | {"loops": "numLoops", "period": "framePeriodicity_msec"}
ORDER = {"sample swap": "iqSwapSel", "interleave": "chInterleave"}
PATH = {"interface": "intfSel", "packet 0": "transferFmtPkt0", "packet 1": "transferFmtPkt1"}
LANES = {"format": "laneFmtMap", "flags": "laneParamCfg"}

WAVEFORMS = {"advancedFrameChirp": ti.SUB_FRAMES, "continuousWave": "continuous mode"}


def setup_of(root: Entry) -> ti.Setup:
    devices = root.children("mmWaveDevices")
    listed = Entry("mmWaveDevices", {})
    if not devices:
        raise listed.fault("is empty; export the file once the sensor is set up")
    if len(devices) > 1:
        raise listed.unsupported(f"a cascade of {len(devices)} devices", ti.ONE_DEVICE)
    device = Entry("", devices[0].values)
    radio, capture = device.child("rfConfig"), device.child("rawDataCaptureConfig")
    _refuse_modes(radio)
    dca1000.check_packets(capture.child("rlDevDataPathCfg_t").renamed(PATH))
    if capture.has("rlDevLvdsLaneCfg_t"):
        dca1000.check_lanes(capture.child("rlDevLvdsLaneCfg_t").renamed(LANES))

    frame = radio.child("rlFrameCfg_t")
    if frame.has("numDummyChirpsAtEnd") and frame.whole("numDummyChirpsAtEnd"):
        raise frame.unsupported("dummy chirps", ti.PLAIN_FRAMES)
    order = capture.child("rlDevDataFmtCfg_t").renamed(ORDER)
    lane_mask = capture.child("rlDevLaneEnable_t").whole("laneEn", 1, 15)
    # The file doesn't name the device. Only those with four lanes interleave their receivers.
    four_lanes = lane_mask > 3 or order.whole("interleave", 0, 1) == 0
    return ti.Setup(
        channels=radio.child("rlChanCfg_t").renamed(CHANNELS),
        adc=radio.child("rlAdcOutCfg_t").child("fmt").renamed(ADC),
        profiles=[
            each.child("rlProfileCfg_t").renamed(PROFILE) for each in radio.children("rlProfiles")
        ],
        chirps=[each.child("rlChirpCfg_t").renamed(CHIRP) for each in radio.children("rlChirps")],
        frame=frame.renamed(FRAME | ({"frames": "numFrames"} if frame.has("numFrames") else {})),
        order=order,
        four_lane_device=four_lanes,
        lane_mask=lane_mask,
        device="xWR14xx" if four_lanes else "",
    )


def _refuse_modes(radio: Entry) -> None:
    waveform = str(radio.value("waveformType"))
    if waveform not in ("legacyFrameChirp", "singleFrameChirp"):
        what = WAVEFORMS.get(waveform, f"the waveform {waveform[:40]!r}")
        raise Entry(f"{radio.place} waveformType", {}).unsupported(what, ti.PLAIN_FRAMES)
    for each in radio.children("rlBpmChirps"):
        if each.child("rlBpmChirpCfg_t").whole("constBpmVal"):
            raise each.unsupported(ti.BY_PHASE, ti.TAKE_TURNS)
    for each in radio.children("rlRfPhaseShiftCfgs"):
        shifts = each.child("rlRfPhaseShiftCfg_t")
        if any(shifts.number(name) for name in shifts.values if name.startswith("tx")):
            raise each.unsupported("a phase for each chirp, as in DDM", ti.TAKE_TURNS)
    for name in ("rlDynChirpCfgs", "rlDynPerChirpPhShftCfgs"):
        for each in radio.children(name):
            raise each.unsupported("per-chirp variations", ti.PLAIN_FRAMES)
