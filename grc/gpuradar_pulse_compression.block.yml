# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_pulse_compression
label: Pulse Compression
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
    label: ${ faces.of_stage('compression', locals()) }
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
    default: radar.layouts['beamformer']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: waveform
    label: Waveform
    dtype: raw
    default: gpuradar.waveform.lfm(8.5e-6, 8e6)
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: window
    label: Window
    dtype: enum
    default: auto
    options: [auto, rect, hamming, hann, blackman_harris, kaiser, taylor, chebyshev]
    option_labels: [Rectangular, Hamming, Hann, Blackman-Harris, Kaiser, Taylor, Chebyshev]
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: sidelobe_db
    label: Sidelobes (dB down)
    dtype: real
    default: '35'
    hide: ${ 'none' if settings == 'own' and window in ('kaiser', 'taylor', 'chebyshev') else 'all' }
-   id: mismatched_taps
    label: 'Mismatched taps (0: matched)'
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: main_lobe
    label: 'Main lobe (samples, 0: auto)'
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' and mismatched_taps else 'all' }
-   id: max_length
    label: 'Longest pulse (samples, 0: this one)'
    dtype: int
    default: '0'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: min_range_m
    label: 'Partial echoes from (m, None: none)'
    dtype: raw
    default: None
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: max_range_m
    label: 'Partial echoes to (m, None: none)'
    dtype: raw
    default: None
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: blanking
    label: Deaf while sending
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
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
    default: companion.ports.pulse_compression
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
-   label: profiles
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ settings == 'radar' or min(mismatched_taps, main_lobe, max_length) >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.pulse_compression(${layout}, waveform=${waveform}, window='${window}',
            sidelobe_db=${sidelobe_db}, mismatched_taps=${mismatched_taps},
            main_lobe=${main_lobe}, max_length=${max_length},
            min_range_m=${min_range_m}, max_range_m=${max_range_m}, blanking=${blanking},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.compression(${radar}.layouts['beamformer'],
            backend='${backend}', device=${device}, lane=${lane})
        % endif
    callbacks:
    - |-
        % if settings == 'own':
        companion.attempt(self.${id}.set_waveform, lambda: ${waveform})
        % endif

documentation: |-
    Correlates each pulse with a unit-energy filter made from the waveform. N samples and a \
    filter of L give N - L + 1 range cells. Partial echoes add nearer and farther cells, which \
    are made from the part of an echo that is in the window.

    The waveform can change while running. Changed in the Radar, it also reaches the simulator, \
    the CFAR and the plot extractor at the same CPI; changed by hand, only this block.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
