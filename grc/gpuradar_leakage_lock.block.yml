# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_leakage_lock
label: Leakage Lock
category: '[GPU Radar]/Radio'
flags: [python]

parameters:
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: threshold_db
    label: Threshold (dB over median)
    dtype: real
    default: '20'
-   id: ports
    label: Ports
    dtype: raw
    default: radio_ports.leakage_lock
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

outputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['samples'].dtype }
    multiplicity: ${ ports(locals())['samples'].count }

asserts:
- ${ 0 <= threshold_db <= 100 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import radio_ports
    make: |-
        gpuradar.leakage_lock(${radar}.pulses, ${radar}.waveform, ${radar}.radio_format,
            ${threshold_db}, ${radar}.if_frequency, backend='cpu')

documentation: |-
    For a source without time tags: goes ahead of the Radar Receiver, and takes the strongest \
    copy of the pulse on channel 0 as range zero, to the nearest sample. It checks every pulse. \
    When samples go missing it finds the leakage again and tags the gap, so the receiver drops \
    that CPI and targets stay at their range.

    The sample rate must be a whole multiple of the PRF, and the waveform must not change. \
    Losses of whole pulse periods can't be seen.

file_format: 1
