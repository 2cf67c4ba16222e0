# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_map_sink
label: Map File Sink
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
-   id: path
    label: Maps file (.npy)
    dtype: file_save
    default: maps.npy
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
- ${ len(path) > 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.map_sink(${layout if settings == 'own' else f"{radar}.layouts['maps']"},
            ${path}, ${index_path}, backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Writes the power of the searched channels as a NumPy file of [CPI, channel, Doppler row, \
    range cell], and if asked each map's CPI index as another. The files are whole after every \
    CPI, and replace any that exist.

file_format: 1
