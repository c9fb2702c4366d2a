//! Tests a compiler from LLVM IR to PTX by running its output in [`ptxrun`]. Nothing here depends on the compiler.

pub mod corpus;
pub mod process;
pub mod random;
pub mod reference;
pub mod shapes;

/// The compiler under test: from the text of a module and llc's flags to PTX, or else an error message.
pub type Compiler<'a> = &'a (dyn Fn(&str, &[&str]) -> Result<String, String> + Sync);

/// Compiles and loads a module. A panic in the compiler is a failure like any other.
fn build(compiler: Compiler, ir: &str, flags: &[&str]) -> Result<ptxrun::Module, String> {
    let compiled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compiler(ir, flags)));
    let ptx = compiled.map_err(|_| "the compiler panicked")?.map_err(|error| format!("does not compile: {error}"))?;
    ptxrun::Module::parse(&ptx).map_err(|error| format!("bad PTX: {error}"))
}
