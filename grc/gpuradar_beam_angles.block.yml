# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_beam_angles
label: Beam Angles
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
-   id: radar
    label: Radar
    dtype: ${ 'string' if settings == 'own' else 'raw' }
    default: radar
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: layouts
    label: Layouts of the plots and the weights
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: "radar.input_of('beam_angles')"
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: across_m
    label: Elements' places to the right (m)
    dtype: raw
    default: '[0, 0.05, 0.1, 0.15]'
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
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.beam_angles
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
-   label: weights
    domain: stream
    dtype: ${ ports(locals())['weights'].dtype }
    vlen: ${ ports(locals())['weights'].vlen }
    multiplicity: ${ ports(locals())['weights'].count }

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
        gpuradar.beam_angles(${layouts}, ${across_m}, ${polarity},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.made_for('beam_angles',
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Gives the plots in a fan of MVDR beams their objects' azimuths. It fits their amplitudes to \
    the adapted patterns, so that a null beside an object doesn't move its angle.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
