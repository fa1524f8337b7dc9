"""Tells cffi how to compile the core. Extra flags come from CFLAGS, as usual."""

import re
from pathlib import Path

from cffi import FFI

SOURCE = Path("csrc")

builder = FFI()
# cffi has no preprocessor, so it reads the public header without its directives.
builder.cdef(re.sub(r"(?m)^#.*$", "", (SOURCE / "platform_plugins.h").read_text()))
builder.cdef('extern "Python" int pp_check_signals(void *);')
builder.set_source(
    "platform_plugins.core._native",
    '#include "platform_plugins.h"',
    sources=sorted(map(str, SOURCE.rglob("*.c"))),
    depends=sorted(map(str, SOURCE.rglob("*.h"))),
    include_dirs=[str(SOURCE)],
    libraries=["m"],
    # A fused multiply-add would make the model depend on the processor.
    extra_compile_args=[
        "-std=c11",
        "-O3",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-fno-wrapv",
        "-fvisibility=hidden",
        "-pthread",
    ],
    extra_link_args=["-pthread"],
)
