//! Runs single-threaded programs on the host with `lli`, which checks the evaluator against LLVM.

use super::{Case, module_body};
use crate::process::Tool;

/// The older JIT is twice as fast, and can leave out the host's extensions, some of which flush bfloat subnormals.
const FLAGS: &[&str] = &["-O0", "--jit-kind=mcjit", "-mcpu=generic"];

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

/// Each program's output.
pub fn run(lli: &Tool, cases: &[&Case]) -> Result<Vec<Vec<u8>>, String> {
    let mut module = PRELUDE.to_string() + &module_body(cases).replace("define ptx_kernel ", "define ");
    let mut main = String::from("define i32 @main() {\n");
    for case in cases {
        let (kernel, size) = (case.kernel(), case.expected.len());
        let input: String = case.input.iter().map(|byte| format!("\\{byte:02x}")).collect();
        module += &format!("@{kernel}_in = constant [{} x i8] c\"{input}\", align 16\n", case.input.len());
        module += &format!("@{kernel}_out = global [{size} x i8] zeroinitializer, align 16\n");
        main += &format!("  call void @{kernel}(ptr @{kernel}_in, ptr @{kernel}_out)\n");
        main += &format!("  call i64 @write(i32 1, ptr @{kernel}_out, i64 {size})\n");
    }
    let mut output = lli.run(&format!("{module}{main}  ret i32 0\n}}\n"), FLAGS)?.into_iter();
    Ok(cases.iter().map(|case| output.by_ref().take(case.expected.len()).collect()).collect())
}
