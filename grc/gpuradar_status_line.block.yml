# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_status_line
label: QT GUI Radar Status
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
    label: Input layout
    dtype: ${ 'raw' if settings == 'own' else 'string' }
    default: radar.layouts['plots']
    hide: ${ 'none' if settings == 'own' else 'all' }
-   id: blankers
    label: Blanker blocks
    dtype: string
    default: ''
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: first_cpi
    label: First CPI
    dtype: int
    default: '0'
    hide: part
-   id: interval
    label: Update interval (s)
    dtype: real
    default: '1.0'
    hide: part
-   id: gui_hint
    label: GUI Hint
    dtype: gui_hint
    default: ''
    hide: part
-   id: ports
    label: Ports
    dtype: raw
    default: companion.ports.plots
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: plots
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

asserts:
- ${ first_cpi >= 0 }
- ${ interval >= 0.01 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar import displays
    make: |-
        displays.status_line(${layout if settings == 'own' else f"{radar}.layouts['plots']"},
            ${first_cpi if settings == 'own' else f"max({first_cpi}, {radar}.start_cpi)"}, ${interval},
            % if settings == 'own':
            blankers=lambda: [getattr(self, name) for name in ${blankers}.replace(',', ' ').split()])
            % else:
            blankers=lambda radar=${radar}: radar.made('blanker'))
            % endif
        ${gui_hint() % f'self.{id}.widget'}

documentation: |-
    One line: the newest CPI, the rate in CPIs a second and against real time, plots per CPI, \
    the program's CPU load, and the CPIs dropped for missing samples or a NaN. It turns red at a \
    loss. CPIs before First CPI, or before the Radar's start_cpi, don't count as dropped.

    With a blanker it also shows the share of the newest samples that were blanked. By hand, list \
    the IDs of the Blanker blocks.

    It draws the newest data from a timer, and skips the rest, so it never holds back the chain.

file_format: 1
