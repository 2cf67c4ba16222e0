# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_loopback_calibrator
label: Loopback Calibrator
category: '[GPU Radar]/Radio'
flags: [python]

parameters:
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: path
    label: Calibration file
    dtype: file_save
    default: calibration.toml
-   id: cable_delay
    label: Cable delay (s)
    dtype: real
    default: '0'
-   id: ports
    label: Ports
    dtype: raw
    default: radio_ports.channels
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['samples'].dtype }
    multiplicity: ${ ports(locals())['samples'].count }

asserts:
- ${ len(path) > 0 }
- ${ -1 <= cable_delay <= 1 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import radio_ports
    make: |-
        gpuradar.LoopbackCalibrator(${radar}, ${path}, ${cable_delay})

documentation: |-
    Measures the delay from the transmitter to the receiver, to a fraction of a sample, and each \
    channel's gain and phase over channel 0. It prints them, writes the file and ends the \
    flowgraph. Connect the transmitter to every receiver through an attenuator and a splitter, \
    and feed this block from a Radio Monitor.

    Cable delay is what that loopback adds and the radar in use won't have. To use the file, put \
    {'radar': {'calibration': FILE}} in a Radar's More keys. It holds only at this sample rate \
    and carrier.

file_format: 1
