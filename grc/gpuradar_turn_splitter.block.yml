# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_turn_splitter
label: Turn Splitter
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
-   id: layout
    label: Input layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['ddc']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: turns
    label: Turns
    dtype: int
    default: '2'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: channels
    label: 'Channels kept ([]: all)'
    dtype: raw
    default: '[]'
    hide: ${ 'none' if settings == 'own' else 'all' }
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
    default: companion.ports.turn_splitter
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: pulses
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: turns
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.turn_splitter(${layout}, turns=${turns}, channels=${channels},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.turn_splitter(${radar}.input_of('turn_splitter'),
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Sorts pulses that take turns into channels of their own: those of several transmitters, or \
    a triangle's two sweeps. The output has the PRF and the pulses of whole turns.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
