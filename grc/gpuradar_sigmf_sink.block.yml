# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_sigmf_sink
label: SigMF Recording Sink
category: '[GPU Radar]/Radio'
flags: [python]

parameters:
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: path
    label: Path (no ending)
    dtype: file_save
    default: recording
-   id: tuned
    label: 'Tuned to (Hz, 0: carrier less IF)'
    dtype: real
    default: '0'
    hide: part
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

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import radio_ports
    make: |-
        gpuradar.sigmf_sink(${radar}.pulses, ${path}, ${radar}.radio_format, backend='cpu')
        self.${id}.set_tuned_frequency(
            ${tuned} or max(${radar}.pulses.carrier_frequency - ${radar}.if_frequency, 0))

documentation: |-
    Records a radio's samples as PATH.sigmf-data and PATH.sigmf-meta, replacing any that exist. \
    The channels are interleaved, and each gap that rx_time tags show is noted, so a replay \
    drops the same CPIs. The files are valid however the flowgraph ends. Behind a frequency \
    converter, give the radio's own frequency as "Tuned to".

    Connect it to the Radio Monitor's or the Leakage Lock's outputs. To replay, set the Radar's \
    "Windows back to back" to No.

file_format: 1
