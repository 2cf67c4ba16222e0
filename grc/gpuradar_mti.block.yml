# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_mti
label: MTI Canceller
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
-   id: face
    label: ${ faces.of_stage('mti', locals()) }
    category: Summary
    dtype: enum
    options: [radar]
    option_labels: [from the Radar]
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: radar
    label: Radar
    dtype: ${ 'string' if settings == 'own' else 'raw' }
    default: radar
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layout
    label: Input layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.input_of('mtd')
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: pulses
    label: Pulses
    dtype: int
    default: '3'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: taps
    label: Taps
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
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
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.mti
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: profiles
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: profiles
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ settings == 'radar' or pulses >= 2 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.mti(${layout}, pulses=${pulses}, taps=${taps},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.mti(${radar}.input_of('mtd'),
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    A pulse canceller within each CPI: 2 pulses give the taps 1, -1, and 3 give 1, -2, 1. Taps \
    replace those.

    MTD has a canceller of its own, which is faster. Use this block to get at the cancelled \
    pulses, and set the MTD block's Role to "After an MTI block".

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
