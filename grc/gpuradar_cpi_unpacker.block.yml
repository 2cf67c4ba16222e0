# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_cpi_unpacker
label: CPI Unpacker
category: '[GPU Radar]/Network'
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
    options: [framer, ddc, beamformer, compression, mtd, detections, plots]
    option_labels: [Pulses, After the DDC, Beams, Range profiles, Maps, Detections, Plots]
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Output layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['framer']
    hide: ${ 'none' if settings == 'own' else 'all' }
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
    default: packet_ports.link
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: packets
    domain: stream
    dtype: ${ ports(locals())['packets'].dtype }
    vlen: ${ ports(locals())['packets'].vlen }

outputs:
-   label: rows
    domain: stream
    dtype: ${ ports(locals())['stream'].dtype }
    vlen: ${ ports(locals())['stream'].vlen }
    multiplicity: ${ ports(locals())['stream'].count }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import packet_ports
    make: |-
        gpuradar.cpi_unpacker(${layout if settings == 'own' else f"{radar}.layouts['{stream}']"},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Turns a CPI Packer's items back into rows, with each CPI's index and time. Give it the \
    stream that the packer has: a packet of another layout or version ends the run with an \
    error. Lost CPIs and silences are logged, and in Python totals() counts them.

file_format: 1
