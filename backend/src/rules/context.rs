//! What every pass knows while it works on one function.

use std::sync::atomic::AtomicUsize;

use tdgen_rules::Type;

use crate::ir::{FunctionHeader, Symbol};
use crate::read::LazyModule;
use crate::support::options::Options;
use crate::target::{Subtarget, Target};

#[derive(Clone, Copy)]
pub struct Context<'c, 'a> {
    pub target: &'static Target,
    pub module: &'c LazyModule<'a>,
    pub options: &'c Options,
    pub subtarget: Subtarget,
    /// What counts against `limits::EXPANDED_STEPS`, for all threads.
    pub expanded: &'c AtomicUsize,
    pub symbol: Symbol,
}

impl<'c, 'a> Context<'c, 'a> {
    pub fn header(&self) -> &'c FunctionHeader<'a> {
        self.module[self.symbol].function().expect("only functions are compiled")
    }

    pub fn pointer(&self, space: u32) -> Type {
        self.module.types.layout.pointer(space)
    }
}
