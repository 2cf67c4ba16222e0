# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_link_source
label: CPI Link Source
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
-   id: timeout
    label: Timeout (s)
    dtype: real
    default: '10'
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

outputs:
-   label: packets
    domain: stream
    dtype: ${ ports(locals())['packets'].dtype }
    vlen: ${ ports(locals())['packets'].vlen }

asserts:
- ${ timeout >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar.companion import packet_ports
    make: |-
        gpuradar.link_source(${layout if settings == 'own' else f"{radar}.layouts['{stream}']"},
            ${address}, ${timeout})

documentation: |-
    Gives a CPI Unpacker the packets of the CPI Link Sink at the address. It waits for a sender \
    that hasn't begun or has been stopped, and ends when the sender's stream does. A packet of \
    another size ends the run with an error. So does a sender that falls silent for the timeout, \
    unless that is 0.

file_format: 1
