"""Textual's SVG screenshots as PNG files."""

import re
from pathlib import Path

import resvg_py


def save_png(svg, path):
    svg = re.sub(r"@font-face\s*\{.*?\}", "", svg, flags=re.S).replace("Fira Code", "DejaVu Sans Mono")
    svg = svg.replace("font-family: arial", "font-family: DejaVu Sans")
    Path(path).write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))
