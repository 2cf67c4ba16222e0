# SPDX-License-Identifier: GPL-3.0-or-later
"""The public declarations of the C++ headers, free of comments and formatting."""

import re

from harness import ROOT

SCOPE = re.compile(r"(?:template <[^>]*> )?(namespace|class|struct|enum class) ([\w:]+)")
FUNCTION = re.compile(r"([^(=]*?)(\w+)\((.*)\)((?: const)?)(?: = (?:0|default))?")


def _plain(source):
    source = re.sub(r"/\*.*?\*/|//[^\n]*|^#[^\n]*|GPURADAR_API", "", source, flags=re.S | re.M)
    return " ".join(source.split()).replace("( ", "(")


def _split(text, separator):
    """At the separators outside brackets. A function's or a type's body also ends a part."""
    parts, start, depth = [], 0, 0
    opening, closing = ("({<", ")}>") if separator == "," else ("({", ")}")
    for at, letter in enumerate(text):
        depth += (letter in opening) - (letter in closing)
        body_ends = letter == "}" and separator == ";" and text[at + 1 : at + 2] != ";"
        if depth == 0 and letter == separator:
            parts.append(text[start:at])
            start = at + 1
        elif depth == 0 and body_ends and "=" not in text[start:at].partition("{")[0]:
            parts.append(text[start : at + 1])
            start = at + 1
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _public(body):
    parts = re.split(r"\b(public|protected|private):", body)
    return "".join(parts[at + 1] for at in range(1, len(parts), 2) if parts[at] == "public")


def _declare(found, text, scope):
    """Adds the declarations in a scope's text. Returns its fields, whose order matters."""
    fields = []
    for statement in _split(text, ";"):
        if opened := SCOPE.match(statement):
            kind, name = opened.groups()
            head, _, body = statement.removesuffix("}").partition("{")
            inner = f"{scope}{name}::".removeprefix("gr::gpuradar::")
            if kind == "enum class":
                found[f"{head.strip()} in order"] = _split(body, ",")
                continue
            if kind != "namespace":
                found[head.strip()] = []
            if members := _declare(found, _public(body) if kind == "class" else body, inner):
                found[f"{inner}* in order"] = members
        elif statement.startswith("static_assert"):
            continue
        elif call := FUNCTION.fullmatch(re.sub(r"(\)(?: const)?) \{.*", r"\1", statement)):
            result, name, arguments, const = call.groups()
            found[f"{result}{scope}{name}(){const}"] = _split(arguments, ",")
        elif "using " in statement or "constexpr " in statement:
            declared, value = statement.split(" = ")
            kind, name = declared.rsplit(" ", 1)
            found[f"{kind} {scope}{name}"] = [value]
        else:
            fields.append(statement)
    return fields


def declarations():
    """Each name, after its header's, with its arguments, fields or value."""
    everything = {}
    for header in sorted((ROOT / "include/gnuradio/gpuradar").glob("*.h")):
        found = {}
        _declare(found, _plain(header.read_text()), "")
        everything |= {
            f"{header.name}, {name.replace(' : ', ' of ')}": items for name, items in found.items()
        }
    return everything
