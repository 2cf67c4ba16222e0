# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_mtd_fir
label: MTD (FIR Bank)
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
-   id: clutter_width_mps
    label: Clutter width (m/s rms)
    dtype: real
    default: '0.5'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: clutter_to_noise_db
    label: Clutter to noise (dB)
    dtype: real
    default: '50'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: sidelobe_db
    label: Sidelobes (dB down)
    dtype: real
    default: '35'
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: matrix
    label: Filter matrix
    dtype: raw
    default: '[]'
    hide: ${ 'part' if settings == 'own' else 'all' }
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
-   id: output
    label: Output
    dtype: enum
    default: power
    options: [power, complex]
    option_labels: [Power, Complex]
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: role
    label: Role
    dtype: enum
    default: mtd
    options: [mtd, mtd_after_mti]
    option_labels: [Main, After an MTI block]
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
    default: companion.ports.mtd_fir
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
- ${ settings == 'radar' or clutter_width_mps >= 0 and bins >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.mtd_fir(${layout}, clutter_width_mps=${clutter_width_mps},
            clutter_to_noise_db=${clutter_to_noise_db}, sidelobe_db=${sidelobe_db},
            matrix=${matrix}, bins=${bins}, canceller_pulses=${canceller_pulses},
            canceller_taps=${canceller_taps}, output='${output}',
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.${role}(${radar}.${"layouts['mti']" if role == 'mtd_after_mti' else "input_of('mtd')"},
            backend='${backend}', device=${device}, lane=${lane})
        % endif

documentation: |-
    Doppler filtering by a bank of FIR filters, designed to reject Gaussian clutter at zero \
    Doppler, or given as a matrix with a row for each filter. Design with a margin on the \
    clutter's width.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Samples stay in GPU memory between blocks that have the same back end, device and lane.

file_format: 1
