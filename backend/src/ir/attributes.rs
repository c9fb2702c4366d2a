//! The attributes that bear on code or metadata. Readers drop the rest.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgen_rules::Type;

use super::{Effects, Text};
use crate::target::Handle;

/// Of a parameter, an argument or a result.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct ValueAttributes {
    pub sign_extends: bool,
    pub no_alias: bool,
    pub read_only: bool,
    pub write_only: bool,
    /// A parameter that stands for one of the hidden arguments that follow a kernel's own.
    pub is_hidden: bool,
    /// A kernel's `byval` parameter that may have its address taken without a copy.
    pub grid_constant: bool,
    /// Of what it points to.
    pub alignment: Option<u64>,
    /// Of the parameter itself.
    pub stack_alignment: Option<u64>,
    pub by_value: Option<Type>,
    /// A kernel's parameter is a texture, a sampler or a surface.
    pub handle: Option<&'static Handle>,
    pub by_reference: Option<Type>,
    /// What an indirect operand of inline assembly points to.
    pub element_type: Option<Type>,
    /// No copy of the pointer outlives the call.
    pub is_not_captured: bool,
    /// An integer of up to 64 bits lies from the first up to the second, which may wrap.
    pub range: Option<[u64; 2]>,
}

impl ValueAttributes {
    /// Takes in an attribute that is written as a string.
    pub fn add_string(&mut self, name: &[u8]) {
        self.grid_constant |= name == b"nvvm.grid_constant";
        self.is_hidden |= name == b"amdgpu-hidden-argument";
    }
}

/// Of a function or a call.
#[derive(Clone, Default, Debug)]
pub struct Attributes<'a> {
    pub always_inline: bool,
    pub no_inline: bool,
    pub no_return: bool,
    /// It has `prefix` or `prologue` bytes, to be put with its code.
    pub has_data: bool,
    pub effects: Effects,
    pub strings: Strings<'a>,
}

/// Names and values, in layers of which the last counts most. A library's thousands of functions share a few layers.
#[derive(Clone, Default, Debug)]
pub struct Strings<'a> {
    earlier: Vec<Layer<'a>>,
    last: Option<Layer<'a>>,
}

type Layer<'a> = Arc<FxHashMap<Text<'a>, Text<'a>>>;

impl<'a> Strings<'a> {
    pub fn push(&mut self, (name, value): (Text<'a>, Text<'a>)) {
        match self.last.as_mut().and_then(Arc::get_mut) {
            Some(own) => _ = own.insert(name, value),
            None => self.add_layer(Arc::new(FxHashMap::from_iter([(name, value)]))),
        }
    }

    fn add_layer(&mut self, layer: Layer<'a>) {
        self.earlier.extend(self.last.replace(layer));
    }

    /// By name.
    pub fn sorted(&self) -> BTreeMap<&[u8], &[u8]> {
        self.layers().flat_map(|layer| layer.iter()).map(|(name, value)| (&**name, &**value)).collect()
    }

    fn layers(&self) -> impl DoubleEndedIterator<Item = &Layer<'a>> {
        self.earlier.iter().chain(&self.last)
    }
}

impl<'a> Attributes<'a> {
    pub fn string(&self, key: &str) -> Option<&[u8]> {
        self.strings.layers().rev().find_map(|layer| layer.get(key.as_bytes())).map(|value| &**value)
    }

    pub fn merge(&mut self, other: &Attributes<'a>) {
        self.always_inline |= other.always_inline;
        self.no_inline |= other.no_inline;
        self.no_return |= other.no_return;
        self.effects = self.effects.and(other.effects);
        other.strings.layers().for_each(|layer| self.strings.add_layer(layer.clone()));
    }
}
