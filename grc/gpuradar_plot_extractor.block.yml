# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_plot_extractor
label: Plot Extractor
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
    label: ${ faces.of_stage('plot_extractor', locals()) }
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
    default: radar.layouts['detections']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: resolve_db
    label: Resolving dip (dB)
    dtype: real
    default: '3'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: reject_sidelobes
    label: Reject sidelobes
    dtype: bool
    default: 'True'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: antenna
    label: Antenna pointing
    dtype: raw
    default: gpuradar.antenna()
    hide: ${ 'part' if settings == 'own' else 'all' }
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
-   id: faces
    label: Faces
    dtype: raw
    default: companion.faces
    hide: all
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.plot_extractor
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: detections
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

outputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ settings == 'radar' or resolve_db >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.plot_extractor(${layout}, resolve_db=${resolve_db},
            reject_sidelobes=${reject_sidelobes}, antenna=${antenna},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.plot_extractor(${radar}.layouts['detections'],
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Turns a report of detections into a report of plots: one for each target, interpolated in \
    range and Doppler, with the antenna's bearing. Touching peaks stay two if the dip between \
    them is deep enough. Peaks that a stronger target's sidelobes explain are dropped.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

file_format: 1
