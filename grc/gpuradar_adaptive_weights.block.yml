# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_adaptive_weights
label: Adaptive Weights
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
    label: ${ faces.of_stage('beamformer', locals()) }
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
    default: radar.layouts['compression']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: spacing
    label: Element spacing (m)
    dtype: real
    default: '0.05'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: angles_deg
    label: Beam angles (deg)
    dtype: raw
    default: '[0]'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: window
    label: Taper
    dtype: enum
    default: rect
    options: [rect, hamming, hann, blackman_harris, kaiser, taylor, chebyshev]
    option_labels: [Rectangular, Hamming, Hann, Blackman-Harris, Kaiser, Taylor, Chebyshev]
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: sidelobe_db
    label: Sidelobes (dB down)
    dtype: real
    default: '35'
    hide: ${ 'none' if settings == 'own' and window in ('kaiser', 'taylor', 'chebyshev') else 'all' }
-   id: weights
    label: Weights
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: loading_db
    label: 'Loading (dB over the noise, None: the usual)'
    dtype: raw
    default: None
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: doppler_bins
    label: STAP's Doppler bins
    dtype: int
    default: '3'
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
    default: companion.ports.adaptive_weights
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: chan
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: weights
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ settings == 'radar' or spacing >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.adaptive_weights(${layout}, spacing=${spacing}, angles_deg=${angles_deg},
            window='${window}', sidelobe_db=${sidelobe_db}, weights=${weights},
            loading_db=${loading_db}, doppler_bins=${doppler_bins},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.made_for(${radar}.description.beamformer.method + '_weights',
            backend='${backend}', device=${device}, lane=${lane})
        % endif
    callbacks:
    - |-
        % if settings == 'own':
        companion.attempt(self.${id}.set_weights, lambda: ${weights})
        % endif

documentation: |-
    Finds the weights that keep interference out of each beam, from each CPI's own samples: \
    MVDR from range profiles, or STAP from complex maps. Give the same elements, and then these \
    weights, to a Beam Mixer. The settings shown describe the quiescent beams.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
