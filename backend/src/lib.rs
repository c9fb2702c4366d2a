//! Compiles LLVM IR to PTX without LLVM.
