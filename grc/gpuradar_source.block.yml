# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_source
label: Radar Source
category: '[GPU Radar]/Sources'
flags: [python, throttle]

parameters:
-   id: face
    label: ${ faces.of_stage('source', locals()) }
    category: Summary
    dtype: enum
    options: [radar]
    option_labels: [from the Radar]
-   id: radar
    label: Radar
    dtype: raw
    default: radar
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.source
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

outputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: ${radar}.paced_source()

documentation: |-
    The samples of whichever source a Radar has, so that one flowgraph serves a simulation and a \
    USRP. A simulation or a recording keeps to real time.

    For a USRP, give the Radar a description file with [usrp], or More keys: {'usrp': {...}}. The \
    radio is opened when the flowgraph is made, and TRANSMITS if those keys say so. Its \
    start_delay must outlast the making of the other blocks.

file_format: 1
