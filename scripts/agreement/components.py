"""Vue and Astro, by their own compilers and TypeScript's checker.

NODE_PATH must lead to typescript 5, @vue/language-core 2.2, @astrojs/compiler 2 and
@jridgewell/trace-mapping, and a Vue checkout must find `vue` in a `node_modules` above it.
"""

import subprocess
from pathlib import Path

import msgspec
from truth import Truth


def truth(checkout: Path) -> Truth:
    script = Path(__file__).with_suffix(".cjs")
    printed = subprocess.run(["node", script, checkout], check=True, stdout=subprocess.PIPE).stdout
    return msgspec.json.decode(printed, type=Truth)
