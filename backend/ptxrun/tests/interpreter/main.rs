//! Small kernels with results worked out from the PTX manual.

mod faults;
mod instructions;
mod modules;
mod parallel;
mod sass;

use ptxrun::{Device, Error, Launch, Module};

/// A module with a kernel `k`, in which each thread runs the body and then writes `%r0` and `%r1` to the output.
fn module_text(declarations: &str, body: &str) -> String {
    format!(
        ".version 8.7
.target sm_100
.address_size 64
{declarations}
.visible .entry k(.param .u64 in, .param .u64 out) {{
    .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>, %t; .reg .b64 %d<4>, %in, %at; .reg .b128 %q<3>;
    ld.param.u64 %in, [in];
    ld.param.u64 %at, [out];
    mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %t, %tid.x;
    mad.lo.u32 %r0, %r0, %r1, %t;
    mad.wide.u32 %at, %r0, 8, %at;
    mov.b32 %r0, 0; mov.b32 %r1, 0;
    {body}
    st.v2.b32 [%at], {{%r0, %r1}};
}}"
    )
}

/// Each thread's `%r1:%r0`. The input is the bytes from 0 to 31.
fn run_grid(launch: &Launch, declarations: &str, body: &str) -> Result<Vec<u64>, Error> {
    let module = Module::parse(&module_text(declarations, body))?;
    let size = 8 * (launch.grid[0] * launch.block[0]) as usize;
    let output = Device::new(&module).run("k", launch, &Vec::from_iter(0..32), size)?;
    Ok(output.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
}

#[track_caller]
fn check(declarations: &str, body: &str, expected: u64) {
    let result = run_grid(&Launch::linear(1, 1), declarations, body).map(|values| format!("{:#x}", values[0]));
    assert_eq!(result, Ok(format!("{expected:#x}")), "{body}");
}
