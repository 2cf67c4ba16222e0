# SPDX-License-Identifier: GPL-3.0-or-later
id: gpuradar_array_stage
label: Array Stage
category: '[GPU Radar]/Stages'
flags: [python]

parameters:
-   id: settings
    label: Settings
    dtype: enum
    default: own
    options: [own]
    hide: all
-   id: layout
    label: Input layout
    dtype: raw
    default: radar.layouts['compression']
-   id: given_as
    label: Function
    dtype: enum
    default: code
    options: [code, name]
    option_labels: [Typed here, By name]
-   id: code
    label: Code
    dtype: _multiline
    default: "def stage(x):\n    return x"
    hide: ${ 'part' if given_as == 'code' else 'all' }
-   id: function
    label: Name
    dtype: ${ 'raw' if given_as == 'name' else 'string' }
    default: 'lambda x: x'
    hide: ${ 'none' if given_as == 'name' else 'all' }
-   id: effects
    label: Effects
    dtype: raw
    default: '{}'
    hide: part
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
-   id: ports
    label: Ports
    dtype: raw
    default: companion.own_ports.array_stage
    hide: all
-   id: check
    label: Settings
    dtype: ${ ports.check(locals()) }
    default: ''
    hide: all

inputs:
-   label: rows
    domain: stream
    dtype: ${ ports(locals())['in'].dtype }
    vlen: ${ ports(locals())['in'].vlen }
    multiplicity: ${ ports(locals())['in'].count }

outputs:
-   label: rows
    domain: stream
    dtype: ${ ports(locals())['out'].dtype }
    vlen: ${ ports(locals())['out'].vlen }
    multiplicity: ${ ports(locals())['out'].count }

asserts:
- ${ device >= 0 and lane >= 0 }

templates:
    imports: |-
        from gnuradio import gpuradar
        from gnuradio.gpuradar import companion
    make: |-
        gpuradar.array_stage(${layout},
            ${function if given_as == 'name' else f'companion.function_in({repr(code())})'}, **${effects},
            backend='${backend}', device=${device}, lane=${lane})

documentation: |-
    Gives whole CPIs to your function, as [CPI, channel, row, cell]. It changes them in place or \
    returns an array. On the CPU it gets a NumPy array, and on a GPU a view for \
    torch.from_dlpack or cupy.from_dlpack. It may also take layout and cpis.

    "Typed here" takes Python that defines stage(x). "By name" takes an expression, such as \
    my_module.taper from a Python Module block.

    Effects tells later blocks what it does, such as {'pulse_window': w}, {'range_filter': taps} \
    or {'cells': 512}. Give them this block's output_layout().

file_format: 1
