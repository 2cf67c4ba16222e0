# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_map_probe
label: Map Probe
category: '[GPU Radar]/Outputs'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: radar
    options: [radar, own]
    option_labels: [From the Radar, By hand]
    hide: part
-   id: radar
    label: Radar
    dtype: ${ 'string' if settings == 'own' else 'raw' }
    default: radar
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Input layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['mtd']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: max_rows
    label: Most rows
    dtype: int
    default: '256'
-   id: max_cells
    label: Most cells
    dtype: int
    default: '1024'
-   id: interval
    label: Interval (s)
    dtype: real
    default: '0.05'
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
    default: companion.ports.maps
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: map
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

asserts:
- ${ max_rows >= 1 and max_cells >= 1 }
- ${ interval >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.map_probe(${layout if settings == 'own' else f"{radar}.layouts['maps']"},
            ${max_rows}, ${max_cells}, ${interval},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Takes a shrunken map now and then, for a display of your own: frame() returns the newest, \
    with the greatest power of each tile. Other CPIs pass at no cost.

    Give it the back end, device and lane of the block that feeds it, so that the map is shrunk \
    before it leaves the GPU.

file_format: 1
