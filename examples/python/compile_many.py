"""Compiles files on a pool of threads, and prints their PTX in order: compile_many.py PROCESSOR FILE..."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tdgen

if len(sys.argv) < 3:
    sys.exit(__doc__)
try:
    compiler = tdgen.Compiler(f"-mcpu={sys.argv[1]}")
    with ThreadPoolExecutor() as pool:
        sys.stdout.writelines(pool.map(compiler.compile, map(Path, sys.argv[2:])))
except (tdgen.CompileError, OSError) as error:
    sys.exit(str(error))
