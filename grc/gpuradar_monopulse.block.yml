# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_monopulse
label: Monopulse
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
    label: ${ faces.of_stage('monopulse', locals()) }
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
    default: radar.layouts['plots']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: azimuth_slope
    label: 'Azimuth slope (1/deg, 0: off)'
    dtype: real
    default: '0.5'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: azimuth_curve
    label: Azimuth curve [(deg, ratio)]
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: azimuth_calibration
    label: Azimuth calibration
    dtype: complex
    default: '1'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: elevation_slope
    label: 'Elevation slope (1/deg, 0: off)'
    dtype: real
    default: '0.5'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: elevation_curve
    label: Elevation curve [(deg, ratio)]
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: elevation_calibration
    label: Elevation calibration
    dtype: complex
    default: '1'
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
    default: companion.ports.monopulse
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

outputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }

asserts:
- ${ settings == 'radar' or abs(azimuth_calibration * elevation_calibration) > 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.monopulse(${layout}, azimuth_slope=${azimuth_slope},
            azimuth_curve=${azimuth_curve}, azimuth_calibration=${azimuth_calibration},
            elevation_slope=${elevation_slope}, elevation_curve=${elevation_curve},
            elevation_calibration=${elevation_calibration},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.monopulse(${radar}.layouts['plots'],
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Adds each plot's angles off boresight, from Re(difference / sum) and a slope or a measured \
    curve. The maps must have been complex, with the sum, the azimuth difference and perhaps the \
    elevation difference as their channels, and only the sum searched. A Radar with Monopulse \
    on arranges that.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

file_format: 1
