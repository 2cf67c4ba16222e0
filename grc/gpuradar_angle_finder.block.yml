# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_angle_finder
label: Angle Finder
category: '[GPU Radar]/Detection'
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
    label: ${ faces.of_stage('angle_finder', locals()) }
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
-   id: layouts
    label: Layouts of the plots and the maps
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: "radar.input_of('angle_finder')"
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: receivers
    label: 'Receivers ([across, up], m)'
    dtype: raw
    default: '[[0, 0], [0.05, 0], [0.1, 0]]'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: transmitters
    label: Transmitters, in turn
    dtype: raw
    default: '[]'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: polarity
    label: 'Receivers'' polarity'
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
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.angle_finder
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
-   label: maps
    domain: stream
    dtype: ${ ports(locals())['maps'].dtype }
    vlen: ${ ports(locals())['maps'].vlen }
    multiplicity: ${ ports(locals())['maps'].count }

outputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.angle_finder(${layouts}, receivers=${receivers},
            transmitters=${transmitters}, polarity=${polarity},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.angle_finder(${radar}.input_of('angle_finder'),
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Gives each plot its azimuth, and its elevation if the array has height. It takes the plots \
    that were found behind a Power Sum, and the complex maps that went into it. A cell that two \
    targets share becomes two plots.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
