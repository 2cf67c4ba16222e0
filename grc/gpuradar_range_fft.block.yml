# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_range_fft
label: Range FFT (FMCW)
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
    default: radar.layouts['ddc']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: waveform
    label: Sweep
    dtype: raw
    default: gpuradar.waveform.lfm(50e-6, 150e6)
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: window
    label: Window
    dtype: enum
    default: hamming
    options: [rect, hamming, hann, blackman_harris, kaiser, taylor, chebyshev]
    option_labels: [Rectangular, Hamming, Hann, Blackman-Harris, Kaiser, Taylor, Chebyshev]
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: sidelobe_db
    label: Sidelobes (dB down)
    dtype: real
    default: '35'
    hide: ${ 'none' if settings == 'own' and window in ('kaiser', 'taylor', 'chebyshev') else 'all' }
-   id: remove_mean
    label: Remove each sweep's mean
    dtype: bool
    default: 'False'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: dechirp
    label: Dechirp
    dtype: bool
    default: 'False'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: triangle
    label: Triangle
    dtype: bool
    default: 'False'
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
    default: companion.ports.range_fft
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: beat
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
- ${ settings == 'radar' or sidelobe_db > 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.range_fft(${layout}, waveform=${waveform}, window='${window}',
            sidelobe_db=${sidelobe_db}, remove_mean=${remove_mean}, dechirp=${dechirp},
            triangle=${triangle}, backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.compression(${radar}.input_of('compression'),
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Turns each FMCW sweep's beat signal, TX times conj(RX), into range cells. N complex samples \
    give N cells, and N real ones N/2. Behind a DDC that has the sweep, it gives the cells \
    that the DDC passes. The sweep's slope sets the range axis.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
