//! Writes a kernel for a power that is known only at run time, compiles it, and launches it if there is a GPU.

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use cudarc::driver::{CudaContext, DriverError, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use tdgen_backend::{Compilation, Diagnostic, Options};

const VALUES: [u32; 4] = [2, 3, 5, 7];

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let exponent = std::env::args().nth(1).map_or(Ok(3), |word| word.parse())?;
    let gpu = match find_gpu() {
        Ok(gpu) => gpu,
        Err(reason) => {
            print!("{}", compile(exponent, "sm_80".into())?);
            eprintln!("The kernel was compiled but not launched: {reason}.");
            return Ok(());
        }
    };
    let (major, minor) = gpu.compute_capability()?;
    let powers = launch(&gpu, compile(exponent, format!("sm_{major}{minor}"))?)?;
    println!("The GPU raised {VALUES:?} to the power of {exponent}: {powers:?}");
    assert_eq!(powers, VALUES.map(|value| value.wrapping_pow(exponent)));
    Ok(())
}

fn compile(exponent: u32, processor: String) -> Result<String, Diagnostic> {
    let products: String = (0..exponent).map(|n| format!("%power{} = mul i32 %power{n}, %value\n", n + 1)).collect();
    let ir = format!(
        "define ptx_kernel void @power(ptr %values) {{
           %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
           %at = getelementptr i32, ptr %values, i32 %thread
           %value = load i32, ptr %at
           %power0 = add i32 0, 1
           {products}
           store i32 %power{exponent}, ptr %at
           ret void
         }}"
    );
    let mut options = Options::default();
    options.processor = Some(processor);
    Compilation::new(&options).input("power.ll", ir.as_bytes()).to_ptx()
}

fn find_gpu() -> Result<Arc<CudaContext>, Box<dyn Error>> {
    // SAFETY: this only tries to open the driver's library, without which cudarc would panic.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err("NVIDIA's driver is not installed".into());
    }
    Ok(CudaContext::new(0)?)
}

fn launch(gpu: &Arc<CudaContext>, ptx: String) -> Result<Vec<u32>, DriverError> {
    let (stream, kernel) = (gpu.default_stream(), gpu.load_module(Ptx::from_src(ptx))?.load_function("power")?);
    let mut values = stream.clone_htod(&VALUES)?;
    let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (VALUES.len() as u32, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the kernel takes one pointer, and each thread touches one element.
    unsafe { stream.launch_builder(&kernel).arg(&mut values).launch(shape) }?;
    stream.clone_dtoh(&values)
}
