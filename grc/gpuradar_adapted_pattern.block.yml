# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_adapted_pattern
label: QT GUI Adapted Pattern
category: '[GPU Radar]/Displays'
flags: [python]

parameters:
- {id: radar, label: Radar, dtype: raw, default: radar}
- {id: doppler_hz, label: STAP's Doppler (Hz), dtype: real, default: '0', hide: part}
- {id: span_db, label: Span (dB), dtype: real, default: '70', hide: part}
- {id: title, label: Title, dtype: string, default: Adapted pattern, hide: part}
- {id: interval, label: Update interval (s), dtype: real, default: '0.1', hide: part}
- {id: gui_hint, label: GUI Hint, dtype: gui_hint, default: '', hide: part}
- {id: ports, label: Ports, dtype: raw, default: companion.ports.adapted_pattern, hide: all}
- {id: check, label: Settings, dtype: '${ ports.check(locals()) }', default: '', hide: all}

asserts:
- ${ span_db > 0 and interval >= 0.01 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar import displays
    make: |-
        displays.adapted_pattern(${radar}, ${doppler_hz}, ${span_db}, ${title}, ${interval})
        ${gui_hint() % f'self.{id}.widget'}
    callbacks:
    - set_doppler_hz(${doppler_hz})

documentation: |-
    Draws each adaptive beam's gain against azimuth, from the newest weights of the blocks that \
    the Radar has made. It has no port. With STAP it shows one Doppler row, which can be a slider.

file_format: 1
