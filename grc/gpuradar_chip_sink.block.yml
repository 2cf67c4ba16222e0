# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_chip_sink
label: Chip File Sink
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
    default: "gpuradar.chip_cutter.shape([radar.layouts['plot_extractor'], radar.layouts['maps']], 15, 5)"
-   id: path
    label: File (.npy)
    dtype: file_save
    default: chips.npy
-   id: rows
    label: Doppler rows
    dtype: int
    default: '15'
-   id: cells
    label: Range cells
    dtype: int
    default: '5'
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
    default: companion.own_ports.chip_sink
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.chip_sink(${layout}, ${path}, ${rows}, ${cells},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Writes a Chip Cutter's chips as a NumPy file of [plot, 1, Doppler row, range cell], in the \
    order of the plots, to train a model on.

file_format: 1
