//! Tests a compiler from LLVM IR to PTX by running its output in [`ptxrun`]. Nothing here depends on the compiler.

pub mod corpus;
pub mod pack;
pub mod process;
pub mod random;
pub mod reference;
pub mod shapes;

/// The compiler under test: from the text of a module and llc's flags to PTX, or else an error message.
pub type Compiler<'a> = &'a (dyn Fn(&str, &[&str]) -> Result<String, String> + Sync);

fn load(runner: ptxrun::Runner, ptx: &str) -> Result<Box<dyn ptxrun::Loaded>, String> {
    runner.load(ptx).map_err(|error| format!("cannot load the PTX: {error}"))
}

/// A panic in the compiler is a failure like any other.
fn compile(compiler: Compiler, ir: &str, flags: &[&str]) -> Result<String, String> {
    let compiled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compiler(ir, flags)));
    compiled.map_err(|_| "the compiler panicked")?.map_err(|error| format!("does not compile: {error}"))
}
