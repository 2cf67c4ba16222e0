# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_mtd
label: MTD (Doppler FFT)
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
    label: ${ faces.of_stage('mtd', locals()) }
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
    default: radar.input_of('mtd')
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
-   id: bins
    label: 'Doppler bins (0: pulses per CPI)'
    dtype: int
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: canceller_pulses
    label: 'Canceller pulses (0: none)'
    dtype: int
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: canceller_taps
    label: Canceller taps
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: remove_mean
    label: Remove the mean
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: output
    label: Output
    dtype: enum
    default: power
    options: [power, complex]
    option_labels: [Power, Complex]
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: central_bins
    label: 'Bins kept each side (-1: all)'
    dtype: int
    default: '-1'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: range_walk_mps
    label: 'Range walk (m/s, [from, to]; []: none)'
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: role
    label: Role
    dtype: enum
    default: mtd
    options: [mtd, mtd_after_mti, slow_mtd]
    option_labels: [Main, After an MTI block, For the clutter map]
    hide: ${ 'none' if settings == 'radar' else 'all' }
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
    default: companion.ports.mtd
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: profiles
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: map
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ settings == 'radar' or bins >= 0 and central_bins >= -1 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.mtd(${layout}, window='${window}', sidelobe_db=${sidelobe_db}, bins=${bins},
            canceller_pulses=${canceller_pulses}, canceller_taps=${canceller_taps},
            output='${output}', central_bins=${central_bins}, range_walk_mps=${range_walk_mps},
            remove_mean=${remove_mean},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.${role}(${radar}.${"layouts['mti']" if role == 'mtd_after_mti' else "input_of('mtd')"},
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Doppler filtering by a windowed FFT down each range cell. An output item is one Doppler bin, \
    from the most negative; Doppler is positive when approaching. The output is power, or \
    complex for monopulse.

    Remove the mean is the narrowest canceller: it takes out only what stands still, and loses no \
    pulse. In the Radar, turn MTI off and give More keys: {'mti': {'remove_mean': True}}.

    Range walk undoes motion through the cells for the range rates given. The map then has a row \
    for every unfolded Doppler bin among them.

    Role: "Main" includes the Radar's MTI and follows its MTD method. "After an MTI block" \
    leaves the canceller out. "For the clutter map" gives the bins near zero Doppler, \
    uncancelled.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
