# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_ddc
label: Pulse DDC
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
    label: ${ faces.of_stage('ddc', locals()) }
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
    default: radar.layouts['framer']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: if_frequency
    label: IF (Hz)
    dtype: real
    default: 70e6
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: decimation
    label: Decimation
    dtype: int
    default: '4'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: bandwidth
    label: 'Bandwidth (Hz, 0: auto)'
    dtype: real
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: taps
    label: Low-pass taps
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: phase
    label: IF phase
    dtype: enum
    default: continuous
    options: [continuous, per_pulse]
    option_labels: [Continuous, Restarts each pulse]
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: sweep
    label: FMCW sweep
    dtype: enum
    default: none
    options: [none, up, down]
    option_labels: [None, Up, Down]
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
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.ddc
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: IF
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: pulses
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ settings == 'radar' or decimation >= 1 }
- ${ settings == 'radar' or bandwidth >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.ddc(${layout}, if_frequency=${if_frequency}, decimation=${decimation},
            bandwidth=${bandwidth}, taps=${taps}, phase='${phase}', sweep='${sweep}',
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.ddc(${radar}.layouts['framer'],
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Digital down-conversion of pulses: mixes the IF to zero, low-passes and decimates, with no \
    range offset. The IF is the true one, in any Nyquist zone. Taps, an odd number, replace the \
    designed filter. FMCW beats lie on one side of the IF, and the sweep says which side to pass.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
