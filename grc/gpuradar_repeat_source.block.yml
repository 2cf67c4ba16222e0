# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_repeat_source
label: CPI Repeat Source
category: '[GPU Radar]/Sources'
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
    default: framer
    options: [framer, compression, mtd]
    option_labels: [Pulses, Range profiles, Maps]
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Output layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['framer']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: data
    label: Data [CPI, channel, row, cell]
    dtype: raw
    default: numpy.zeros((1, 1, 128, 1024), 'complex64')
-   id: cpis
    label: 'CPIs (0: no end)'
    dtype: int
    default: '0'
-   id: as_samples
    label: As a sample stream
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part
-   id: paced
    label: Keep to real time
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: ${ 'part' if as_samples else 'all' }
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
    default: companion.ports.repeat_source
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

outputs:
-   label: rows
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ cpis >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        import numpy
    make: |-
        gpuradar.repeat_source(${layout if settings == 'own' else f"{radar}.layouts['{stream}']"},
            ${data}, ${cpis}, ${as_samples}, ${paced},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Repeats whole CPIs of an array that it holds in the lane's memory, for benchmarks and tests. \
    It gives rows, or a gated sample stream from host memory for a Pulse Framer.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
