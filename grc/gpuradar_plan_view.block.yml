# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_plan_view
label: QT GUI Plan View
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
-   id: shown
    label: Inputs
    dtype: enum
    default: plots
    options: [plots, targets, tracks]
    option_labels: [Plots, Plots and targets, 'Plots, targets and tracks']
    hide: part
-   id: targets_layout
    label: Targets' layout
    dtype: ${ 'raw' if settings == 'own' and shown != 'plots' else 'string' }
    default: radar.layouts['targets']
    hide: ${ 'none' if settings == 'own' and shown != 'plots' else 'all' }
-   id: tracks_layout
    label: Tracks' layout
    dtype: ${ 'raw' if settings == 'own' and shown == 'tracks' else 'string' }
    default: radar.layouts['tracks']
    hide: ${ 'none' if settings == 'own' and shown == 'tracks' else 'all' }
-   id: antenna
    label: Antenna pointing
    dtype: raw
    default: gpuradar.antenna()
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: persistence
    label: Persistence (s)
    dtype: real
    default: '10'
-   id: every_plot
    label: Plots of a passage
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: [The strongest, All]
    hide: part
-   id: title
    label: Title
    dtype: string
    default: Plots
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
-   label: targets
    domain: stream
    dtype: ${ ports(locals())['targets'].dtype }
    vlen: ${ ports(locals())['targets'].vlen }
    hide: ${ shown == 'plots' }
-   label: tracks
    domain: stream
    dtype: ${ ports(locals())['tracks'].dtype }
    vlen: ${ ports(locals())['tracks'].vlen }
    hide: ${ shown != 'tracks' }

asserts:
- ${ persistence > 0 }
- ${ interval >= 0.01 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar import displays
    make: |-
        displays.plan_view(${layout if settings == 'own' else f"{radar}.layouts['plots']"},
            ${antenna if settings == 'own' else f'{radar}.antenna'}, ${persistence}, ${title},
            ${interval},
            every_plot=${every_plot},
        % if shown != 'plots':
            targets=${targets_layout if settings == 'own' else f"{radar}.layouts['targets']"},
        % endif
        % if shown == 'tracks':
            tracks=${tracks_layout if settings == 'own' else f"{radar}.layouts['tracks']"},
        % endif
        )
        ${gui_hint() % f'self.{id}.widget'}
    callbacks:
    - companion.attempt(self.${id}.set_persistence, ${persistence})

documentation: |-
    Plots by range and azimuth, north up, with the beam's direction. They fade over the \
    persistence, in the radar's time: red from the CFAR, yellow from the clutter map. A plot \
    with no azimuth is drawn due north. Targets are white rings, and tracks have their \
    numbers, trails and speed vectors.

    It draws the newest data from a timer, and skips the rest, so it never holds back the chain.

file_format: 1
