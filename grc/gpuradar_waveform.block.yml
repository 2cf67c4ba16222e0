# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_waveform
label: Waveform
category: '[GPU Radar]/Set-up'
flags: [show_id, python]

parameters:
-   id: kind
    label: Waveform
    dtype: string
    default: lfm
    options: [lfm, nlfm, barker, frank, p4, rect]
    option_labels: [LFM, NLFM, Barker, Frank, P4, Plain pulse]
-   id: duration
    label: Duration (s)
    dtype: real
    default: '8.5e-6'
-   id: bandwidth
    label: Bandwidth (Hz)
    dtype: real
    default: 8e6
    hide: ${ 'none' if kind in ('lfm', 'nlfm') else 'all' }
-   id: chips
    label: Chips
    dtype: int
    default: '13'
    hide: ${ 'none' if kind in ('barker', 'frank', 'p4') else 'all' }
-   id: sidelobe_db
    label: NLFM sidelobes (dB down)
    dtype: real
    default: '35'
    hide: ${ 'none' if kind == 'nlfm' else 'all' }

value: ${ companion.waveform_of(kind, duration, bandwidth, chips, sidelobe_db) }

asserts:
- ${ duration > 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    var_make: |-
        self.${id} = ${id} = companion.waveform_of(${kind}, ${duration}, ${bandwidth}, ${chips}, ${sidelobe_db})
    callbacks:
    - 'companion.attempt(lambda: self.set_${id}(companion.waveform_of(${kind}, ${duration}, ${bandwidth}, ${chips}, ${sidelobe_db})))'

documentation: |-
    A transmitted pulse, for a Radar or for blocks whose Settings are "By hand". Its fields can \
    be sliders. A negative bandwidth gives a down-chirp. A Barker code has 2, 3, 4, 5, 7, 11 or \
    13 chips, and a Frank code a square number. For a measured replica, put \
    gpuradar.waveform.measured(samples, sample_rate) in a Variable.

file_format: 1
