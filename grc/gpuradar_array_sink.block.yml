# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_array_sink
label: Array File Sink
category: '[GPU Radar]/Outputs'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: own
    options: [own]
    hide: all
-   id: layout
    label: Input layout
    dtype: raw
    default: radar.layouts['compression']
-   id: path
    label: File (.npy)
    dtype: file_save
    default: profiles.npy
-   id: index_path
    label: CPI index file (.npy)
    dtype: file_save
    default: ''
    hide: part
-   id: backend
    label: Back end
    category: Placement
    dtype: enum
    default: cpu
    options: [auto, cuda, cpu]
    option_labels: [Auto, CUDA, CPU]
    hide: part
-   id: device
    label: CUDA device
    category: Placement
    dtype: int
    default: '0'
    hide: part
-   id: lane
    label: Lane
    category: Placement
    dtype: int
    default: '0'
    hide: part
-   id: ports
    label: Ports
    dtype: raw
    default: companion.own_ports.array_sink
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: rows
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.array_sink(${layout}, ${path}, ${index_path},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Writes pulses, profiles or maps as they are, as a NumPy file of [CPI, channel, row, cell], \
    and if asked each CPI's index as another. The files are whole after every CPI, and replace \
    any that exist.

file_format: 1
