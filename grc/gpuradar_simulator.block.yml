# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_simulator
label: Scene Simulator
category: '[GPU Radar]/Sources'
flags: [python, throttle]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: radar
    options: [radar, own]
    option_labels: [From the Radar, By hand]
    hide: part
-   id: face
    label: ${ faces.of_stage('source', locals()) }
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
    label: Pulses layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['framer']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: waveform
    label: Waveform
    dtype: raw
    default: gpuradar.waveform.lfm(8.5e-6, 8e6)
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: scene
    label: Scene
    dtype: raw
    default: gpuradar.scene(targets=[gpuradar.target(range_m=3000, snr_db=25)])
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: antenna
    label: Antenna pointing
    dtype: raw
    default: gpuradar.antenna()
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: cpis
    label: 'CPIs (0: no end)'
    dtype: int
    default: '0'
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: paced
    label: Keep to real time
    dtype: bool
    default: 'True'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
-   id: jammer
    label: Jammer to set
    dtype: int
    default: '0'
    hide: part
-   id: jammer_azimuth_deg
    label: Its azimuth (deg)
    dtype: raw
    default: None
    hide: ${ 'part' if jammer_azimuth_deg is None else 'none' }
-   id: jammer_jnr_db
    label: Its level (dB)
    dtype: raw
    default: None
    hide: ${ 'part' if jammer_jnr_db is None else 'none' }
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
    default: companion.ports.simulator
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

outputs:
-   label: samples
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ cpis >= 0 and jammer >= 0 }
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        % if settings == 'own':
        gpuradar.simulator(${layout}, ${waveform}, ${scene}, ${antenna}, ${cpis}, ${paced},
            backend='${backend}', device=${device}, lane=${lane})
        % else:
        ${radar}.source(paced=${paced}, backend='${backend}', device=${device}, lane=${lane})
        % endif
        % if jammer_azimuth_deg != 'None' or jammer_jnr_db != 'None':
        self.${id}.set_jammer(${jammer}, ${jammer_azimuth_deg}, ${jammer_jnr_db})
        % endif
    callbacks:
    - |-
        % if jammer_azimuth_deg != 'None' or jammer_jnr_db != 'None':
        companion.attempt(lambda: self.${id}.set_jammer(${jammer}, ${jammer_azimuth_deg}, ${jammer_jnr_db}))
        % endif
    - |-
        % if settings == 'own':
        companion.attempt(self.${id}.set_waveform, lambda: ${waveform})
        % endif

documentation: |-
    Targets, clutter, interference and noise as the radar receives them: a gated stream for each \
    channel, for a Radar Receiver or a Pulse Framer. Set the Radar's Source to Simulation and \
    list the scene there; the simulator then follows the Radar's waveform while running. No \
    Throttle is needed with "Keep to real time". A seed gives the same scene on every back end.

    Settings: "From the Radar" takes everything from a Radar block, sliders included. "By hand" \
    takes the layout of the input, from a Layout block or an earlier block's output_layout(), \
    and the settings shown.

    Scene: a target takes range_m, or east_m and north_m with east_mps, north_mps and turn_deg_s. \
    rotor_rps and blade_length_m give it a rotor. Clutter takes distribution='k' or 'weibull' \
    with a shape, and a sector as azimuth_deg=[from, to]. The manual's simulator page has all keys.

    Jammer to set: one of the scene's jammers, counted from 0. Its azimuth and its level over the \
    noise may follow sliders. None leaves either as the scene has it.

file_format: 1
