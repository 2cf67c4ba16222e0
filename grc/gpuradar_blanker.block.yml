# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_blanker
label: Blanker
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
    label: ${ faces.of_stage('blanker', locals()) }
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
    default: radar.input_of('blanker')
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: threshold_db
    label: Threshold (dB)
    dtype: real
    default: '10'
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
    default: companion.ports.blanker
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
-   label: blanked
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
        gpuradar.blanker(${layout}, threshold_db=${threshold_db},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.blanker(${radar}.input_of('blanker'),
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Takes other radars' pulses, and sweeps that cross an FMCW radar's, out of the receive \
    windows. Put it ahead of the beamformer and of compression. Leakage, clutter and echoes \
    repeat from pulse to pulse and are spared, and each hole is filled with what they predict.

    Threshold: over the usual level at that place in the window, which is the median of the CPI's \
    pulses. In the Radar, turn the stage on with More keys: {'blanker': {'threshold_db': 10}}.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
