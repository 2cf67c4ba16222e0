# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_spectrogram
label: QT GUI Spectrogram
category: '[GPU Radar]/Displays'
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
-   id: layout
    label: Profiles' layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.input_of('mtd')
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: follows
    label: Follows
    dtype: enum
    default: range
    options: [range, track]
    option_labels: [A range, A track]
-   id: tracks_layout
    label: Tracks' layout
    dtype: ${ 'raw' if settings == 'own' and follows == 'track' else 'string' }
    default: radar.layouts['tracks']
    hide: ${ 'none' if settings == 'own' and follows == 'track' else 'all' }
-   id: range_m
    label: Range (m)
    dtype: real
    default: '1000'
    hide: ${ 'none' if follows == 'range' else 'all' }
-   id: track
    label: 'Track (0: the oldest)'
    dtype: int
    default: '0'
    hide: ${ 'none' if follows == 'track' else 'all' }
-   id: pulses
    label: 'Pulses in a spectrum (None: 32)'
    dtype: raw
    default: None
    hide: part
-   id: seconds
    label: Span (s)
    dtype: real
    default: '0.2'
-   id: title
    label: Title
    dtype: string
    default: Spectrogram
    hide: part
-   id: interval
    label: Update interval (s)
    dtype: real
    default: '0.1'
    hide: part
-   id: gui_hint
    label: GUI Hint
    dtype: gui_hint
    default: ''
    hide: part
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.spectrogram
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: profiles
    domain: stream
    dtype: complex
    vlen: ${ ports(locals())['in'].vlen }
-   label: tracks
    domain: stream
    dtype: byte
    vlen: ${ ports(locals())['tracks'].vlen }
    hide: ${ follows != 'track' }

asserts:
- ${ seconds > 0 and track >= 0 }
- ${ interval >= 0.01 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar import displays
    make: |-
        displays.spectrogram(${layout if settings == 'own' else f"{radar}.input_of('mtd')"}, ${range_m},
            ${None if follows == 'range' else tracks_layout if settings == 'own' else f"{radar}.layouts['tracks']"},
            ${track}, ${pulses}, ${seconds}, ${title}, ${interval})
        ${gui_hint() % f'self.{id}.widget'}
    callbacks:
    - companion.attempt(self.${id}.set_range_m, ${range_m})
    - set_track(${track})

documentation: |-
    Micro-Doppler: short spectra of one range cell against time, in which rotors and limbs show. \
    The cell is at a range, which can be a slider, or follows a track.

    Its input is one channel of range profiles, from Pulse Compression, a Range FFT, or a Radar \
    Receiver with that output on. On a GPU all of that channel's profiles are copied to the host.

file_format: 1
