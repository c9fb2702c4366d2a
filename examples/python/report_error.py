"""Compiles a module that has a mistake, and prints where that is."""

import tdgen

compiler = tdgen.Compiler("-mcpu=sm_80")
try:
    ptx = compiler.compile(("kernel.ll", "define void @f() { ad }"))
except tdgen.CompileError as error:
    print(error.file, error.line, error.column, error.message)
