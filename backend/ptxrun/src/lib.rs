//! A strict interpreter of PTX, for testing the compiler. It shares no code or table with the compiler.
//!
//! Text moves one way through `syntax` (a tree), `load` (addresses and slots), `isa` (what each instruction
//! means) and `machine` (threads, warps and blocks). [`Module::assemble`] instead has `sass` load the machine code
//! that ptxas makes of the text, which runs on the same [`Device`]. `debugger` shows the variables at a [`Breakpoint`].
//!
//! ```
//! use ptxrun::{Device, Launch, Module};
//!
//! let module = Module::parse(
//!     ".version 8.0 .target sm_80 .address_size 64
//!      .entry number(.param .u64 out) {
//!          .reg .b32 %id; .reg .b64 %at;
//!          ld.param.u64 %at, [out];
//!          mov.u32 %id, %tid.x;
//!          mad.wide.u32 %at, %id, 1, %at;
//!          st.u8 [%at], %id;
//!      }",
//! )?;
//! let mut device = Device::new(&module);
//! let out = device.allocate(&[0; 4])?;
//! device.launch("number", &Launch::linear(1, 4), &[device.pointer(out)])?;
//! assert_eq!(device.read(out, 4)?, [0, 1, 2, 3]);
//! # Ok::<(), ptxrun::Error>(())
//! ```

mod code;
mod context;
mod debugger;
mod driver;
mod error;
mod float;
#[cfg(feature = "gpu")]
mod gpu;
mod isa;
pub mod jobs;
mod load;
mod machine;
mod memory;
mod modifiers;
mod sass;
mod syntax;
mod types;

pub use context::Context;
pub use debugger::Breakpoint;
pub use driver::{Driver, Loaded, Runner};
pub use error::{Error, ErrorKind};
#[cfg(feature = "gpu")]
pub use gpu::gpu_name;
pub use load::{Kernel, Module};
pub use machine::{Device, Launch, Statistics};
pub use sass::without_debugging;
