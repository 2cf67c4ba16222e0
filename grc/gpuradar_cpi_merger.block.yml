# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_cpi_merger
label: CPI Merger
category: '[GPU Radar]/Stages'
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
-   id: stream
    label: Stream
    dtype: enum
    default: cfar
    options: [mtd, slow_mtd, cfar, plots]
    option_labels: [Maps, Clutter map's maps, CFAR's detections, Plots]
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Output layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['cfar']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: lanes
    label: Lanes
    dtype: int
    default: '2'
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
    default: companion.ports.cpi_merger
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: lane
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: merged
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ 1 <= lanes <= 64 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.cpi_merger(
            [${layout if settings == 'own' else f"{radar}.layouts['{stream}']"}.cpi_share(i, ${lanes})
             for i in range(${lanes})],
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Puts the CPIs of several lanes back in order. The inputs are the ports of lane 0, then of \
    lane 1, and so on; lane i has the layout's cpi_share(i, lanes). It is for lanes wired by \
    hand, on a source without gaps: the Radar Receiver deals and merges by itself.

file_format: 1
