//! Runs single-threaded programs on the host with `lli`, which checks the evaluator against LLVM.

use super::{Case, module_body};
use crate::process::Tool;

/// The older JIT is twice as fast, and can leave out the host's extensions, some of which flush bfloat subnormals.
const FLAGS: &[&str] = &["-O0", "--jit-kind=mcjit", "-mcpu=generic"];

/// The functions are internal, so that no copy of one is left that does not know its input.
const FOLDING: &[&str] = &[
    "-S",
    "-passes=internalize,function(scalarizer),default<O3>,default<O3>",
    "-internalize-public-api-list=main,__truncsfbf2",
];

/// The rounding that LLVM calls for bfloat, which `lli` does not provide.
const PRELUDE: &str = "declare i64 @write(i32, ptr, i64)

define bfloat @__truncsfbf2(float %value) {
  %bits = bitcast float %value to i32
  %upper = lshr i32 %bits, 16
  %odd = and i32 %upper, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %rounded = lshr i32 %sum, 16
  %nan = fcmp uno float %value, 0.0
  %chosen = select i1 %nan, i32 32704, i32 %rounded
  %narrow = trunc i32 %chosen to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}
";

/// LLVM's programs.
#[derive(Clone, Debug)]
pub struct Llvm {
    pub lli: Tool,
    pub opt: Tool,
}

/// Each program's output.
///
/// LLVM's back end for the host gets about one program in a thousand wrong. So one that disagrees runs again after
/// `opt` has folded its input into it, which leaves the back end little to do.
pub fn run(llvm: &Llvm, cases: &[&Case]) -> Result<Vec<Vec<u8>>, String> {
    let folded = |case: &Case| {
        let ir = llvm.opt.run(&module(&[case], true), FOLDING)?;
        llvm.lli.run(&String::from_utf8_lossy(&ir), FLAGS)
    };
    let mut output = match (llvm.lli.run(&module(cases, false), FLAGS), cases) {
        (Err(error), &[case]) => return Ok(vec![folded(case).map_err(|_| error)?]),
        (Err(error), []) => return Err(error),
        (Err(_), _) => {
            let (left, right) = cases.split_at(cases.len() / 2);
            return Ok([run(llvm, left)?, run(llvm, right)?].concat());
        }
        (Ok(output), _) => output.into_iter(),
    };
    let confirmed = |case: &Case| {
        let direct: Vec<u8> = output.by_ref().take(case.expected.len()).collect();
        if direct == case.expected { direct } else { folded(case).unwrap_or(direct) }
    };
    Ok(cases.iter().copied().map(confirmed).collect())
}

/// A module whose `main` runs each program and writes its output.
fn module(cases: &[&Case], inlines_all: bool) -> String {
    let mut body = module_body(cases).replace("define ptx_kernel ", "define ");
    if inlines_all {
        body = body.replace("noinline ", "").replace(" volatile", "").replace(") {\n", ") alwaysinline {\n");
    }
    let mut module = PRELUDE.to_string() + &body;
    let mut main = String::from("define i32 @main() {\n");
    for case in cases {
        let (kernel, size) = (case.kernel(), case.expected.len());
        let input: String = case.input.iter().map(|byte| format!("\\{byte:02x}")).collect();
        module += &format!("@{kernel}_in = constant [{} x i8] c\"{input}\", align 16\n", case.input.len());
        module += &format!("@{kernel}_out = global [{size} x i8] zeroinitializer, align 16\n");
        main += &format!("  call void @{kernel}(ptr @{kernel}_in, ptr @{kernel}_out)\n");
        main += &format!("  call i64 @write(i32 1, ptr @{kernel}_out, i64 {size})\n");
    }
    format!("{module}{main}  ret i32 0\n}}\n")
}
