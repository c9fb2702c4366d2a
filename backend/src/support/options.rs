//! What a compilation can be told.

/// What to compile for, whether that gives PTX or AMDGPU metadata. Each field names the `tdllc` flag that sets it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TargetOptions {
    /// `-mtriple`. By default, the module's.
    pub triple: Option<String>,
    /// `-march`, such as `nvptx64`. It wins over the triple.
    pub architecture: Option<String>,
    /// `-mcpu`, such as `sm_80`, `gfx90a` or `gfx90a:xnack-`. For AMDGPU, the default is that of the module's functions.
    pub processor: Option<String>,
    /// `-mattr`, such as `+ptx87` or `+wavefrontsize64`. Without a PTX version, the lowest that will do is used.
    pub features: Vec<String>,
}

/// Makes the fields of `target` those of the options.
macro_rules! include_target_options {
    ($options:ty) => {
        impl std::ops::Deref for $options {
            type Target = TargetOptions;
            fn deref(&self) -> &TargetOptions {
                &self.target
            }
        }

        impl std::ops::DerefMut for $options {
            fn deref_mut(&mut self) -> &mut TargetOptions {
                &mut self.target
            }
        }
    };
}
pub(crate) use include_target_options;

include_target_options!(Options);

/// Each field names the `tdllc` flag that sets it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Its fields can be reached as fields of the options too.
    pub target: TargetOptions,
    /// `-O0`: do only what is needed for correct code.
    pub unoptimized: bool,
    /// `-O1`: the input has been optimized, so leave out the passes that only other input needs.
    pub light: bool,
    /// `--nvptx-short-ptr`: 32-bit pointers into shared, constant and local memory.
    pub short_pointers: bool,
    /// `--nvptx-short-ptr=0`: those pointers are as wide as the others. With neither, the module's data layout decides.
    pub long_pointers: bool,
    /// `-fp-contract=fast`: fuse multiplications and additions even without the `contract` flag.
    pub always_contract: bool,
    /// `-nvptx-fma-level=0`: never fuse them.
    pub never_contract: bool,
    /// `-denormal-fp-math-f32=preserve-sign`, for functions that do not say.
    pub flush_subnormals: bool,
    /// `-nvptx-prec-divf32`. By default, division is exact unless it has the `afn` flag.
    pub division: Option<Division>,
    /// `-nvptx-prec-sqrtf32=0`.
    pub approximate_root: bool,
    /// `--relax-seq-cst-atomics`: treat `seq_cst` on `atomicrmw` and `cmpxchg` as `monotonic`.
    pub relax_atomics: bool,
    /// `-nvptx-allow-ftz-atomics`: `atomicrmw fadd` on `float` may flush subnormals.
    pub flushing_atomics: bool,
    /// `-nvvm-reflect-add`: answers to `__nvvm_reflect`.
    pub reflections: Vec<(String, u64)>,
    /// `--annotate`: end each instruction with the target file and line of the rule that printed it.
    pub annotate: bool,
    /// `--threads`. Zero uses every core on large inputs.
    pub threads: usize,
    /// `--passes`: the optional passes to run, in place of the usual ones.
    pub passes: Option<Vec<String>>,
    /// `--print-after`: report the module as it is after the last run of this pass.
    pub print_after: Option<String>,
    /// `--time-passes`: report the time of each pass.
    pub time_passes: bool,
    /// `--remarks`: report why each call, stack variable and loop is left.
    pub remarks: bool,
    /// `--internalize`: nothing outside uses any symbol but the kernels and what `llvm.used` names.
    pub internalize: bool,
    /// `--extern-libdevice`: declare a `__nv_` function that nothing defines `.extern`, rather than fail.
    pub extern_libdevice: bool,
    /// As libNVVM does at any level, leave out each internal or `linkonce_odr` symbol that nothing uses.
    pub(crate) drops_unused: bool,
    /// Start from a PTX version that can say where code is inlined, as profilers expect of libNVVM's callers.
    pub(crate) wants_inlined_locations: bool,
    /// The process does nothing else, so its heap may be tuned and the module need not be freed.
    pub(crate) owns_process: bool,
}

/// How exact `float` division is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    /// `div.approx`.
    Approximate,
    /// `div.full`.
    TwoUlp,
    /// Rounded as IEEE 754 says.
    Exact,
    /// Even where subnormals are flushed otherwise.
    ExactUnflushed,
}

impl Options {
    pub(crate) fn optimizes_fully(&self) -> bool {
        !self.unoptimized && !self.light
    }
}
