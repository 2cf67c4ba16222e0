# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_asterix_sink
label: ASTERIX Sink
category: '[GPU Radar]/Outputs'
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
-   id: stream
    label: Reports
    dtype: enum
    default: plots
    options: [plots, targets, tracks]
    option_labels: [Plots, Targets, Tracks]
    hide: ${ 'none' if settings == 'radar' else 'all' }
-   id: path
    label: File
    dtype: file_save
    default: ''
-   id: start_time
    label: "Time 0 (s since 1970, None: unknown)"
    dtype: raw
    default: None
    hide: ${ 'part' if settings == 'own' else 'all' }
-   id: sac
    label: System area code
    dtype: int
    default: '0'
-   id: sic
    label: System identification code
    dtype: int
    default: '0'
-   id: simulated
    label: Mark as simulated
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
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
-   label: reports
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }

outputs:
-   label: pdus
    domain: message
    id: pdus
    optional: True

asserts:
- ${ 0 <= sac <= 255 and 0 <= sic <= 255 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
        from gnuradio.gpuradar.results.exports import site_of, start_seconds
    make: |-
        gpuradar.asterix_sink(${layout if settings == 'own' else f"{radar}.layouts['{stream}']"},
            ${path}, ${start_time if settings == 'own' else f"start_seconds({radar})"},
            ${sac}, ${sic}, ${simulated},
            ${'' if settings == 'own' else f'{radar}.antenna, site_of({radar}), '}backend='cpu')

documentation: |-
    Writes plots or targets as ASTERIX CAT048, and tracks as CAT062. A turning antenna's \
    targets come with CAT034 north markers and sector crossings. A report outside 0 to 256 NM \
    or with no azimuth is left out, and a speed outside −512 to 511 m/s is omitted. In Python, \
    totals() counts each.

    The same bytes leave as PDUs of at most 1400 bytes, which a Socket PDU block sends as they \
    are. Leave the file empty for none; a file that exists is replaced. Time 0 is the Radar's \
    [antenna] start_time, or else its recording's.

file_format: 1
