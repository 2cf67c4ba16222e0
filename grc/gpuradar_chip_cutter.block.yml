# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_chip_cutter
label: Chip Cutter
category: '[GPU Radar]/Detection'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: own
    options: [own]
    hide: all
-   id: layouts
    label: Layouts of the plots and the maps
    dtype: raw
    default: "[radar.layouts['plot_extractor'], radar.layouts['maps']]"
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
    default: auto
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
    default: companion.own_ports.chip_cutter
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
-   label: maps
    domain: stream
    dtype: ${ ports(locals())['maps'].dtype }
    vlen: ${ ports(locals())['maps'].vlen }
    multiplicity: ${ ports(locals())['maps'].count }

outputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.chip_cutter(${layouts}, ${rows}, ${cells},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Cuts a chip of the map around each plot, in dB over the noise, and passes the plots on with \
    their chips, for a Plot Classifier or a Chip File Sink. With a clutter map, its maps are the \
    third layout and the last inputs.

file_format: 1
