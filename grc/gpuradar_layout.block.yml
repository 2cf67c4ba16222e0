# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_layout
label: Layout
category: '[GPU Radar]/Set-up'
flags: [show_id, python]

parameters:
-   id: kind
    label: Rows are
    dtype: enum
    default: pulses
    options: [pulses, profiles, map]
    option_labels: [Pulses, Range profiles, Doppler bins]
-   id: sample_rate
    label: Sample rate (Hz)
    dtype: real
    default: 10e6
-   id: prf
    label: PRF (Hz)
    dtype: real
    default: '5000'
-   id: pulses_per_cpi
    label: Pulses per CPI
    dtype: int
    default: '128'
-   id: samples_per_pulse
    label: Samples per pulse
    dtype: int
    default: '1024'
-   id: channels
    label: Channels
    dtype: int
    default: '1'
-   id: carrier_frequency
    label: 'Carrier (Hz, 0: unknown)'
    dtype: real
    default: 3e9
-   id: window_delay
    label: Window delay (s)
    dtype: real
    default: '0'
    hide: part
-   id: type
    label: Sample type
    dtype: enum
    default: complex64
    options: [complex64, float32, int16, complex_int16]
    option_labels: [Complex float, Real float, Real int16, Complex int16]
-   id: gated
    label: Windows back to back
    dtype: bool
    default: 'True'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part

value: ${ companion.layout_of(kind, sample_rate, prf, pulses_per_cpi, samples_per_pulse, channels, carrier_frequency, window_delay, type, gated) }

asserts:
- ${ sample_rate > 0 and prf > 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    var_make: |-
        self.${id} = ${id} = companion.layout_of('${kind}', ${sample_rate}, ${prf},
            ${pulses_per_cpi}, ${samples_per_pulse}, ${channels}, ${carrier_frequency},
            ${window_delay}, '${type}', ${gated})
        companion.stop_cleanly(self)

documentation: |-
    A hand-made layout: the shape and axes of a stream, for blocks whose Settings are "By hand". \
    Profiles and maps made elsewhere are taken to have noise that is independent from cell to \
    cell; a map is power if its type is real.

    For the layout behind a stage, put that stage's call in a Variable, such as \
    gpuradar.mti(layout, 3, backend='cpu').output_layout().

file_format: 1
