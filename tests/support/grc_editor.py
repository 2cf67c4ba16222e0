# SPDX-License-Identifier: GPL-3.0-or-later
"""Edits flowgraphs through GNU Radio Companion's own model of them, with no window."""


def add(graph, kind, name, /, **parameters):
    block = graph.new_block(kind)
    edit(graph, block, id=name, **parameters)
    return block


def edit(graph, block, **parameters):
    for key, value in parameters.items():
        block.params[key].set_value(value)
    graph.rewrite()
    graph.validate()


def errors(block):
    return "\n".join(text for text in block.get_error_messages() if "not connected" not in text)


def with_radar(platform, **fields):
    graph = platform.make_flow_graph()
    return graph, add(graph, "gpuradar_radar", "radar", **fields)


def generated(graph, block):
    """Runs the code that GRC writes for the variables and for one block."""
    names = {"self": type("Flowgraph", (), {})()}
    exec("\n".join(graph.imports()), names)
    for variable in graph.get_variables():
        exec(variable.get_var_make(), names)
    make = block.templates.render("make")
    exec(f"self.{block.name} = " + make.split("\nself.top_layout")[0], names)
    return getattr(names["self"], block.name)
