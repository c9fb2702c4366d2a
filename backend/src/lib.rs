//! Compiles LLVM IR to PTX without LLVM.
//!
//! ```
//! use tdgen_backend::{Compilation, Libdevice, Options};
//!
//! let ir = b"define ptx_kernel void @clear(ptr %p) { store i32 0, ptr %p  ret void }";
//! let libdevice = Libdevice::from_toolkit(); // Or from_path, or from_bytes. Keep it for every compilation.
//! let mut options = Options::default();
//! options.processor = Some("sm_80".into());
//! let ptx = Compilation::new(&options).input("clear.ll", ir).libdevice(&libdevice).to_ptx()?;
//! assert!(ptx.contains(".entry clear("));
//! # Ok::<(), tdgen_backend::Diagnostic>(())
//! ```
//!
//! Compilations share no state, so they can run on any number of threads at once. Only [`Libdevice`], [`Rules`],
//! [`Ptxas`] and [`command`] touch files. [`amdgpu`] writes and reads AMDGPU kernel metadata, and [`nvvm`] behaves as
//! libNVVM does.

// The stages, of which each may use only those before it. `tests/compiler/layers.rs` reads this list.
mod support;

mod target;

mod ir;

mod read;

mod analysis;

mod rules;

mod optimize;

mod legalize;

mod nvptx;

pub mod amdgpu;

mod driver;

mod api;

pub mod command;

pub use api::{Compilation, LLVM_VERSION, Rules, nvvm, passes, processors, versions};
pub use support::diagnostic::{Diagnostic, Location, Warning};
pub use support::files::Input;
pub use support::libdevice::Libdevice;
pub use support::options::{Division, Options, TargetOptions};
pub use support::ptxas::{Cubin, Ptxas};
/// The generated tables, for tools and tests that are driven by them.
pub use target::TABLES;

/// The names and plain facts that go with [`TABLES`]. They change with the target files.
pub mod rows {
    pub use crate::target::{Ordering, Processor, SpelledFlag, StateSpace, SyncScope, Version, op, traits, ty};
}
