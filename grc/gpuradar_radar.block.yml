# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_radar
label: Radar
category: '[GPU Radar]/Set-up'
flags: [show_id, python]

# A field that may name a slider or a block is a string while it is unused, so that those can go.
parameters:
- {id: described_by, label: Described by, dtype: enum, default: fields, options: [fields, file],
   option_labels: [These fields, A TOML file or a sensor's configuration], hide: part}
- {id: file, label: Description file, dtype: file_open, default: '',
   hide: "${ 'none' if described_by == 'file' else 'all' }"}
- {id: file_input, label: "Recording (empty: the file's source)", dtype: file_open, default: '',
   hide: "${ 'part' if described_by == 'file' else 'all' }"}
- {id: pfa, label: "Pfa (None: the file's)",
   dtype: "${ 'raw' if described_by == 'file' else 'string' }", default: None,
   hide: "${ 'part' if described_by == 'file' else 'all' }"}
- {id: radar_mode, label: Mode, dtype: enum, default: pulsed, options: [pulsed, fmcw, cw],
   option_labels: [Pulsed, FMCW, CW],
   hide: "${ 'none' if described_by == 'fields' else 'all' }"}
- {id: source, label: Source, dtype: enum, default: stream,
   options: [stream, simulation, input], option_labels: [A stream, Simulation, Recording],
   hide: "${ 'none' if described_by == 'fields' else 'all' }"}
- {id: radar_sample_rate, label: Sample rate (Hz), dtype: raw, default: 10e6,
   hide: "${ 'none' if described_by == 'fields' else 'all' }"}
- {id: radar_carrier_frequency, label: Carrier (Hz), dtype: raw, default: 3e9,
   hide: "${ 'none' if described_by == 'fields' and not (radar_mode == 'fmcw' and radar_start_frequency) else 'all' }"}
- {id: radar_prf, label: 'PRF, or a list (Hz)', dtype: raw, default: '5000',
   hide: "${ 'none' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: radar_pulses_per_cpi, label: Pulses per CPI, dtype: int, default: '128',
   hide: "${ 'none' if described_by == 'fields' else 'all' }"}
- {id: radar_samples_per_pulse, label: Samples per pulse, dtype: raw, default: '1024',
   hide: "${ 'none' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: waveform_kind, label: Waveform, dtype: string, default: lfm,
   options: [lfm, nlfm, barker, frank, p4, rect],
   option_labels: [LFM, NLFM, Barker, Frank, P4, Plain pulse],
   hide: "${ 'none' if described_by == 'fields' and radar_mode == 'pulsed' else 'all' }"}
- {id: waveform_duration, label: Duration (s),
   dtype: "${ 'real' if described_by == 'fields' else 'string' }", default: '8.5e-6',
   hide: "${ 'none' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: waveform_bandwidth, label: Bandwidth (Hz),
   dtype: "${ 'real' if described_by == 'fields' else 'string' }", default: 8e6,
   hide: "${ 'none' if described_by == 'fields' and (radar_mode == 'fmcw' or radar_mode == 'pulsed' and waveform_kind in ('lfm', 'nlfm')) else 'all' }"}
- {id: waveform_chips, label: Chips,
   dtype: "${ 'int' if described_by == 'fields' else 'string' }", default: '13',
   hide: "${ 'none' if described_by == 'fields' and radar_mode == 'pulsed' and waveform_kind in ('barker', 'frank', 'p4') else 'all' }"}
- {id: cfar_pfa, label: Pfa,
   dtype: "${ 'real' if described_by == 'fields' else 'string' }", default: 1e-6,
   hide: "${ 'none' if described_by == 'fields' else 'all' }"}

- {id: sample_type, label: Sample type, category: Source, dtype: enum, default: complex64,
   options: [complex64, float32, int16, complex_int16],
   option_labels: [Complex float, Real float, Real int16, Complex int16],
   hide: "${ 'part' if described_by == 'file' or source != 'input' else 'all' }"}
- {id: gated, label: Windows back to back, category: Source, dtype: bool, default: 'True',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'file' or source != 'simulation' else 'all' }"}
- {id: simulation_targets, label: Targets, category: Source,
   dtype: "${ 'raw' if described_by == 'fields' and source == 'simulation' else 'string' }",
   default: "[{'range_m': 5000, 'range_rate_mps': -40, 'snr_db': 25}]",
   hide: "${ 'part' if described_by == 'fields' and source == 'simulation' else 'all' }"}
- {id: simulation_clutter, label: Clutter, category: Source,
   dtype: "${ 'raw' if described_by == 'fields' and source == 'simulation' else 'string' }", default: '[]',
   hide: "${ 'part' if described_by == 'fields' and source == 'simulation' else 'all' }"}
- {id: simulation_cpis, label: 'CPIs (0: no end)', category: Source, dtype: int, default: '0',
   hide: "${ 'part' if described_by == 'fields' and source == 'simulation' else 'all' }"}
- {id: simulation_noise_db, label: Noise (dB full scale), category: Source, dtype: real,
   default: '-50',
   hide: "${ 'part' if described_by == 'fields' and source == 'simulation' else 'all' }"}
- {id: simulation_beamwidth_deg, label: 'Beamwidth (deg, None: all round)', category: Source,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and source == 'simulation' else 'all' }"}
- {id: simulation_seed, label: Seed, category: Source, dtype: int, default: '1',
   hide: "${ 'part' if described_by == 'fields' and source == 'simulation' else 'all' }"}
- {id: input_path, label: Recording, category: Source, dtype: file_open, default: '',
   hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_format, label: 'Raw format (None: as the file says)', category: Source, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_bits, label: 'Bits of each 16', category: Source, dtype: int,
   default: '16',
   hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_lanes, label: 'Lanes in use (None: the first)', category: Source, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_swap_iq, label: 'Q comes first', category: Source, dtype: bool,
   default: 'False', options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_zero_filled, label: 'Zeros are lost packets (None: by the format)', category: Source, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_parts, label: 'Parts in time (None: one file)', category: Source, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_variable, label: 'Variable (None: the one that fits)', category: Source, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_axes, label: 'Axes (None: by their sizes)', category: Source, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}
- {id: input_sync_channel, label: 'Sync channel (None: none)', category: Source, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and source == 'input' else 'all' }"}
- {id: input_sync_level, label: Sync during a sweep, category: Source, dtype: enum, default: high,
   options: [high, low], option_labels: [High, Low],
   hide: "${ 'part' if described_by == 'fields' and input_sync_channel is not None and radar_mode != 'cw' and source == 'input' else 'all' }"}
- {id: input_start, label: Time 0, category: Source, dtype: enum, default: unstated,
   options: [unstated, first_sample, leakage],
   option_labels: [Not stated, The first sample, The first leakage pulse],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and source == 'input' else 'all' }"}
- {id: input_override_metadata, label: Overrule its rate and carrier, category: Source, dtype: bool,
   default: 'False', options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and source == 'input' else 'all' }"}

- {id: waveform_sweep, label: 'Sweep', category: Waveform, dtype: enum,
   default: sawtooth, options: [sawtooth, triangle], option_labels: [Sawtooth, Triangle],
   hide: "${ 'part' if described_by == 'fields' and radar_mode == 'fmcw' else 'all' }"}
- {id: waveform_sidelobe_db, label: NLFM sidelobes (dB down), category: Waveform, dtype: real,
   default: '35',
   hide: "${ 'none' if described_by == 'fields' and radar_mode == 'pulsed' and waveform_kind == 'nlfm' else 'all' }"}
- {id: waveform, label: 'Waveform value (None: as described)', category: Waveform, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'file' or radar_mode != 'cw' else 'all' }"}
- {id: max_length, label: 'Longest pulse (samples, 0: this one)', category: Waveform, dtype: int,
   default: '0',
   hide: "${ 'part' if described_by == 'file' or radar_mode == 'pulsed' else 'all' }"}
- {id: pulse_compression_window, label: Range window, category: Waveform, dtype: enum,
   default: auto, options: [auto, rect, hamming, hann, blackman_harris, kaiser, taylor, chebyshev],
   option_labels: [By the waveform, Rectangular, Hamming, Hann, Blackman-Harris, Kaiser, Taylor,
                   Chebyshev],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: pulse_compression_sidelobe_db, label: Sidelobes (dB down), category: Waveform, dtype: real,
   default: '35',
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and pulse_compression_window in ('kaiser', 'taylor', 'chebyshev') else 'all' }"}
- {id: pulse_compression_dechirp, label: 'Dechirp', category: Waveform, dtype: bool,
   default: 'False', options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and radar_mode == 'fmcw' else 'all' }"}
- {id: pulse_compression_remove_mean, label: 'Remove the mean (None: if unsigned)', category: Waveform, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode == 'fmcw' else 'all' }"}
- {id: pulse_compression_min_range_m, label: 'Search from (m, None: the start)', category: Waveform, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: pulse_compression_max_range_m, label: 'Search to (m, None: the end)', category: Waveform, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}

- {id: use_ddc, label: DDC, category: Front End, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: ddc_if_frequency, label: IF (Hz), category: Front End, dtype: real, default: 70e6,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_ddc else 'all' }"}
- {id: ddc_decimation, label: Decimation, category: Front End, dtype: int, default: '4',
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_ddc else 'all' }"}
- {id: ddc_bandwidth, label: "Passband (Hz, None: the chirp's)", category: Front End, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_ddc else 'all' }"}
- {id: ddc_phase, label: IF phase, category: Front End, dtype: enum, default: continuous,
   options: [continuous, per_pulse], option_labels: [Continuous, Restarts each pulse],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_ddc else 'all' }"}
- {id: use_beamformer, label: Beamformer, category: Front End, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: beamformer_method, label: Beams, category: Front End, dtype: enum, default: fixed,
   options: [fixed, mvdr, stap], option_labels: [Fixed, MVDR, STAP],
   hide: "${ 'part' if described_by == 'fields' and use_beamformer else 'all' }"}
- {id: beamformer_spacing, label: Element spacing (m), category: Front End, dtype: real,
   default: '0.05', hide: "${ 'part' if described_by == 'fields' and use_beamformer else 'all' }"}
- {id: beamformer_angles_deg, label: Beam angles (deg), category: Front End, dtype: raw,
   default: '[0]', hide: "${ 'part' if described_by == 'fields' and use_beamformer else 'all' }"}
- {id: beamformer_window, label: Taper, category: Front End, dtype: enum, default: rect,
   options: [rect, hamming, hann, blackman_harris, kaiser, taylor, chebyshev],
   option_labels: [Rectangular, Hamming, Hann, Blackman-Harris, Kaiser, Taylor, Chebyshev],
   hide: "${ 'part' if described_by == 'fields' and use_beamformer else 'all' }"}
- {id: beamformer_sidelobe_db, label: Sidelobes (dB down), category: Front End, dtype: real,
   default: '35',
   hide: "${ 'part' if described_by == 'fields' and use_beamformer and beamformer_window in ('kaiser', 'taylor', 'chebyshev') else 'all' }"}
- {id: weights, label: 'Weights [beam][channel] (None: as described)', category: Front End,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'file' or use_beamformer else 'all' }"}

- {id: use_mti, label: MTI, category: Doppler, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: mti_pulses, label: Canceller pulses, category: Doppler, dtype: int, default: '3',
   hide: "${ 'part' if described_by == 'fields' and use_mti else 'all' }"}
- {id: mtd_method, label: MTD, category: Doppler, dtype: enum, default: fft, options: [fft, fir],
   option_labels: [Windowed FFT, FIR bank],
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: mtd_window, label: Doppler window, category: Doppler, dtype: enum, default: hamming,
   options: [rect, hamming, hann, blackman_harris, kaiser, taylor, chebyshev],
   option_labels: [Rectangular, Hamming, Hann, Blackman-Harris, Kaiser, Taylor, Chebyshev],
   hide: "${ 'part' if described_by == 'fields' and mtd_method == 'fft' else 'all' }"}
- {id: mtd_sidelobe_db, label: Sidelobes (dB down), category: Doppler, dtype: real, default: '35',
   hide: "${ 'part' if described_by == 'fields' and (mtd_method == 'fir' or mtd_window in ('kaiser', 'taylor', 'chebyshev')) else 'all' }"}
- {id: mtd_bins, label: 'Doppler bins (None: pulses per CPI)', category: Doppler, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: mtd_range_walk_mps, label: 'Undo range walk ([from, to] m/s, None: no)', category: Doppler,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and mtd_method == 'fft' else 'all' }"}
- {id: mtd_clutter_width_mps, label: Clutter width (m/s rms), category: Doppler, dtype: real,
   default: '0.5',
   hide: "${ 'part' if described_by == 'fields' and mtd_method == 'fir' else 'all' }"}
- {id: mtd_clutter_to_noise_db, label: Clutter to noise (dB), category: Doppler, dtype: real,
   default: '50',
   hide: "${ 'part' if described_by == 'fields' and mtd_method == 'fir' else 'all' }"}

- {id: cfar_kind, label: CFAR, category: Detection, dtype: enum, default: auto,
   options: [auto, ca, go, so, os],
   option_labels: [By the mode, Cell averaging, Greatest of, Smallest of, Order statistic],
   hide: "${ 'none' if described_by == 'fields' else 'all' }"}
- {id: cfar_spiky_clutter, label: Spiky clutter, category: Detection, dtype: bool,
   default: 'False', options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: cfar_min_speed_mps, label: 'Least speed (m/s, None: any)', category: Detection, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: cfar_train_range, label: 'Range training (cells each side, None: by the pulse)',
   category: Detection, dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: cfar_guard_range, label: 'Range guard (cells each side, None: by the pulse)',
   category: Detection, dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: cfar_train_doppler, label: Doppler training (cells each side), category: Detection,
   dtype: int, default: '0', hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: cfar_guard_doppler, label: Doppler guard (cells each side), category: Detection, dtype: int,
   default: '0', hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: cfar_multiplier, label: Multiplier, category: Detection, dtype: enum, default: exact,
   options: [exact, textbook], option_labels: [Exact, Textbook],
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: cfar_os_rank, label: OS rank (fraction), category: Detection, dtype: real, default: '0.75',
   hide: "${ 'part' if described_by == 'fields' and cfar_kind == 'os' else 'all' }"}
- {id: use_clutter_map, label: Clutter map, category: Detection, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: clutter_map_pfa, label: Clutter map Pfa, category: Detection, dtype: real, default: 1e-6,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_clutter_map else 'all' }"}
- {id: clutter_map_weight, label: Weight of a scan, category: Detection, dtype: real,
   default: '0.125', hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_clutter_map else 'all' }"}
- {id: clutter_map_doppler_bins, label: Doppler bins (each side), category: Detection, dtype: int,
   default: '2', hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_clutter_map else 'all' }"}
- {id: clutter_map_censor_scans, label: Censor for (scans), category: Detection, dtype: int,
   default: '8', hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_clutter_map else 'all' }"}
- {id: frozen, label: Clutter map frozen, category: Detection, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'file' or radar_mode != 'cw' and use_clutter_map else 'all' }"}

- {id: use_array, label: 'Array', category: Angles, dtype: bool,
   default: 'False', options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: array_spacing, label: 'Line spacing (m)', category: Angles, dtype: raw,
   default: '0.002',
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_array else 'all' }"}
- {id: array_receivers, label: 'Receivers [[across, up]] (None: a line)', category: Angles, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_array else 'all' }"}
- {id: array_transmitters, label: 'Transmitters [[across, up]] (None: one)', category: Angles, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_array else 'all' }"}
- {id: array_polarity, label: 'Polarity of each receiver (None: all 1)', category: Angles, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_array else 'all' }"}
- {id: use_monopulse, label: Monopulse, category: Angles, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: monopulse_azimuth_slope, label: Azimuth slope (1/deg), category: Angles, dtype: raw,
   default: '0.5', hide: "${ 'part' if described_by == 'fields' and use_monopulse else 'all' }"}
- {id: monopulse_elevation_slope, label: 'Elevation slope (1/deg, None: off)', category: Angles,
   dtype: raw, default: '0.5',
   hide: "${ 'part' if described_by == 'fields' and use_monopulse else 'all' }"}
- {id: use_antenna, label: Antenna pointing, category: Angles, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: antenna_azimuth_deg, label: 'Azimuth, or a list (deg)', category: Angles, dtype: raw,
   default: '0', hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_antenna else 'all' }"}
- {id: antenna_elevation_deg, label: 'Elevation (deg, None: unknown)', category: Angles, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_antenna else 'all' }"}
- {id: antenna_rpm, label: 'Rotation (rpm, None: none)', category: Angles, dtype: raw,
   default: None, hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_antenna else 'all' }"}
- {id: antenna_beamwidth_deg, label: 'Beamwidth (deg, None: unknown)', category: Angles,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_antenna else 'all' }"}

- {id: use_targets, label: Targets, category: Tracking, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: targets_max_range_m, label: 'Unfold range to (m, None: not at all)', category: Tracking,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_targets else 'all' }"}
- {id: targets_max_speed_mps, label: 'Unfold speed to (m/s, None: not at all)', category: Tracking,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_targets else 'all' }"}
- {id: targets_agree, label: 'PRFs that must agree (None: the usual)', category: Tracking,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_targets else 'all' }"}
- {id: use_tracker, label: Tracker, category: Tracking, dtype: bool, default: 'False',
   options: ['False', 'True'], option_labels: ['No', 'Yes'],
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: tracker_max_speed_mps, label: 'Fastest object (m/s, None: by the radar)', category: Tracking,
   dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' and use_tracker else 'all' }"}

- {id: radar_window_delay, label: Window delay (s),
   category: More, dtype: real, default: '0',
   hide: "${ 'part' if described_by == 'fields' and radar_mode != 'cw' else 'all' }"}
- {id: radar_channels, label: 'Channels (None: implied)',
   category: More, dtype: raw, default: None,
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: radar_start_frequency, label: 'Start frequency (Hz, None: by the carrier)',
   category: More, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' and radar_mode == 'fmcw' else 'all' }"}
- {id: radar_frame_period, label: 'Frame period (s, None: no pause)',
   category: More, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: radar_wave_speed, label: 'Wave speed (m/s, None: light)',
   category: More, dtype: raw,
   default: None,
   hide: "${ 'part' if described_by == 'fields' else 'all' }"}
- {id: more, label: 'More keys {section: {key: value}}',
   category: More, dtype: raw, default: '{}', hide: part}

- {id: face, label: "${ faces.of_radar(locals()) }", category: Summary, dtype: enum,
   options: [unweighted], option_labels: [before weighting]}
- {id: faces, label: Faces, dtype: raw, default: companion.faces, hide: all}

value: ${ companion.checked_radar(locals()) }

asserts:
- ${ max_length >= 0 }
- ${ described_by == 'file' or 0 < cfar_pfa <= 0.5 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    var_make: |-
        self.${id} = ${id} = companion.radar_of({
            'described_by': '${described_by}', 'more': ${more}, 'sample_type': '${sample_type}',
            'gated': ${gated}, 'waveform': ${waveform}, 'max_length': ${max_length},
            'weights': ${weights}, 'frozen': ${frozen},
        % if described_by == 'file':
            'file': ${file}, 'file_input': ${file_input}, 'pfa': ${pfa},
        % endif
        % if described_by == 'fields':
            'radar_mode': '${radar_mode}', 'radar_sample_rate': ${radar_sample_rate},
            'radar_carrier_frequency': ${radar_carrier_frequency}, 'radar_prf': ${radar_prf},
            'radar_pulses_per_cpi': ${radar_pulses_per_cpi},
            'radar_samples_per_pulse': ${radar_samples_per_pulse},
            'radar_window_delay': ${radar_window_delay}, 'radar_channels': ${radar_channels},
            'radar_start_frequency': ${radar_start_frequency},
            'radar_frame_period': ${radar_frame_period}, 'radar_wave_speed': ${radar_wave_speed},
            'waveform_sweep': '${waveform_sweep}', 'use_array': ${use_array},
            'pulse_compression_dechirp': ${pulse_compression_dechirp},
            'pulse_compression_remove_mean': ${pulse_compression_remove_mean},
            'pulse_compression_min_range_m': ${pulse_compression_min_range_m},
            'pulse_compression_max_range_m': ${pulse_compression_max_range_m},
            'source': '${source}', 'waveform_kind': ${waveform_kind},
            'waveform_duration': ${waveform_duration},
            'waveform_bandwidth': ${waveform_bandwidth}, 'waveform_chips': ${waveform_chips},
            'waveform_sidelobe_db': ${waveform_sidelobe_db},
            'pulse_compression_window': '${pulse_compression_window}',
            'pulse_compression_sidelobe_db': ${pulse_compression_sidelobe_db},
            'use_ddc': ${use_ddc}, 'use_beamformer': ${use_beamformer}, 'use_mti': ${use_mti},
            'mtd_method': '${mtd_method}', 'mtd_window': '${mtd_window}',
            'mtd_sidelobe_db': ${mtd_sidelobe_db}, 'mtd_bins': ${mtd_bins},
            'mtd_clutter_width_mps': ${mtd_clutter_width_mps},
            'mtd_clutter_to_noise_db': ${mtd_clutter_to_noise_db}, 'cfar_kind': '${cfar_kind}',
            'cfar_pfa': ${cfar_pfa}, 'cfar_train_range': ${cfar_train_range},
            'cfar_guard_range': ${cfar_guard_range}, 'cfar_train_doppler': ${cfar_train_doppler},
            'cfar_guard_doppler': ${cfar_guard_doppler}, 'cfar_multiplier': '${cfar_multiplier}',
            'cfar_os_rank': ${cfar_os_rank}, 'use_clutter_map': ${use_clutter_map},
            'cfar_spiky_clutter': ${cfar_spiky_clutter}, 'cfar_min_speed_mps': ${cfar_min_speed_mps},
            'mtd_range_walk_mps': ${mtd_range_walk_mps},
            'use_monopulse': ${use_monopulse}, 'use_antenna': ${use_antenna},
        % endif
        % if described_by == 'fields' and source == 'simulation':
            'simulation_targets': ${simulation_targets},
            'simulation_clutter': ${simulation_clutter}, 'simulation_cpis': ${simulation_cpis},
            'simulation_noise_db': ${simulation_noise_db},
            'simulation_beamwidth_deg': ${simulation_beamwidth_deg},
            'simulation_seed': ${simulation_seed},
        % endif
        % if described_by == 'fields' and source == 'input':
            'input_path': ${input_path}, 'input_format': ${input_format},
            'input_bits': ${input_bits}, 'input_lanes': ${input_lanes},
            'input_swap_iq': ${input_swap_iq}, 'input_zero_filled': ${input_zero_filled},
            'input_parts': ${input_parts}, 'input_variable': ${input_variable},
            'input_axes': ${input_axes}, 'input_sync_channel': ${input_sync_channel},
            'input_sync_level': '${input_sync_level}', 'input_start': '${input_start}',
            'input_override_metadata': ${input_override_metadata},
        % endif
        % if described_by == 'fields' and use_ddc():
            'ddc_if_frequency': ${ddc_if_frequency}, 'ddc_decimation': ${ddc_decimation},
            'ddc_bandwidth': ${ddc_bandwidth}, 'ddc_phase': '${ddc_phase}',
        % endif
        % if described_by == 'fields' and use_beamformer():
            'beamformer_method': '${beamformer_method}', 'beamformer_spacing': ${beamformer_spacing},
            'beamformer_angles_deg': ${beamformer_angles_deg},
            'beamformer_window': '${beamformer_window}',
            'beamformer_sidelobe_db': ${beamformer_sidelobe_db},
        % endif
        % if described_by == 'fields' and use_mti():
            'mti_pulses': ${mti_pulses},
        % endif
        % if described_by == 'fields' and use_clutter_map():
            'clutter_map_pfa': ${clutter_map_pfa}, 'clutter_map_weight': ${clutter_map_weight},
            'clutter_map_doppler_bins': ${clutter_map_doppler_bins},
            'clutter_map_censor_scans': ${clutter_map_censor_scans},
        % endif
        % if described_by == 'fields' and use_array():
            'array_spacing': ${array_spacing}, 'array_receivers': ${array_receivers},
            'array_transmitters': ${array_transmitters}, 'array_polarity': ${array_polarity},
        % endif
        % if described_by == 'fields' and use_monopulse():
            'monopulse_azimuth_slope': ${monopulse_azimuth_slope},
            'monopulse_elevation_slope': ${monopulse_elevation_slope},
        % endif
        % if described_by == 'fields' and use_antenna():
            'antenna_azimuth_deg': ${antenna_azimuth_deg},
            'antenna_elevation_deg': ${antenna_elevation_deg}, 'antenna_rpm': ${antenna_rpm},
            'antenna_beamwidth_deg': ${antenna_beamwidth_deg},
        % endif
        % if described_by == 'fields' and use_targets():
            'use_targets': True, 'targets_max_range_m': ${targets_max_range_m},
            'targets_max_speed_mps': ${targets_max_speed_mps}, 'targets_agree': ${targets_agree},
        % endif
        % if described_by == 'fields' and use_tracker():
            'use_tracker': True, 'tracker_max_speed_mps': ${tracker_max_speed_mps},
        % endif
        })
        companion.stop_cleanly(self)
    callbacks:
    - companion.attempt(self.${id}.set_pfa, ${pfa if described_by == 'file' else cfar_pfa})
    - |-
        % if waveform != 'None' or described_by == 'file':
        companion.attempt(self.${id}.set_waveform, lambda: ${waveform})
        % else:
        companion.attempt(lambda: self.${id}.set_waveform(companion.waveform_of(
            ${waveform_kind}, ${waveform_duration}, ${waveform_bandwidth},
            ${waveform_chips}, ${waveform_sidelobe_db})))
        % endif
    - companion.attempt(self.${id}.set_weights, ${weights})
    - companion.attempt(self.${id}.set_frozen, ${frozen})
    - |-
        companion.attempt(lambda: self.${id}.set_scene(
        % if described_by == 'fields' and source == 'simulation':
            {'targets': ${simulation_targets}, 'clutter': ${simulation_clutter}},
        % endif
            (${more} or {}).get('simulation', {})))

documentation: |-
    Describes a radar once, for every block that names it. Its value is a gpuradar.Radar, made \
    from these fields or from a description file; give a file by its full path. The fields are \
    the keys of a description, and More keys adds to either, such as {'cfar': {'capacity': \
    20000}}. The file may be a TI or Infineon sensor's own configuration, with its capture as \
    Recording. Fields that the mode or the source doesn't use are hidden, and have no effect.

    Source: "A stream" is fed by any block, with the sample type given; "Windows back to back" \
    is No if the samples between receive windows are in it too. "Simulation" is for a Scene \
    Simulator. Targets and Clutter list the IDs of Simulated Target and Simulated Clutter blocks, \
    as in [plane, drone], or dictionaries of a description's keys. \
    "Recording" is for a Recording Source; a sample \
    rate or carrier of None is then read from the file, and with a Sync channel a PRF of 0 is \
    measured. Parts is a list of files that follow one another, in place of Recording.

    Pfa, the waveform and its fields, Weights, "Clutter map frozen", targets and clutter can be \
    sliders. They reach every block made from this Radar between two CPIs, and a value that is refused is \
    logged and ignored. For a pulse that will grow, set Longest pulse, in samples after the DDC; \
    for a chirp that will widen, set the DDC's Passband. Other fields are read once, at the \
    start.

    radar.layouts gives each stream's layout, such as radar.layouts['mtd'].cells for a stock \
    block's vector length.

file_format: 1
