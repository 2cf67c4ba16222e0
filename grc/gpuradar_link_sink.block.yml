# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_link_sink
label: CPI Link Sink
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
    label: Packed layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['framer']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: address
    label: Address
    dtype: string
    default: tcp://127.0.0.1:5555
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

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import packet_ports
    make: |-
        gpuradar.link_sink(${layout if settings == 'own' else f"{radar}.layouts['{stream}']"},
            ${address})

documentation: |-
    Sends a CPI Packer's packets over ZeroMQ to one CPI Link Source. The address is this host's. \
    A receiver that is slow or absent holds the flowgraph back, and one that leaves or takes \
    nothing is logged. At the end of the stream it waits until the receiver has every packet.

file_format: 1
