//! The attributes that bear on code or metadata. Readers drop the rest.

use std::ops::Deref;
use std::sync::Arc;

use tdgen_rules::Type;

use super::Text;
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
}

impl ValueAttributes {
    /// Takes in an attribute that is written as a string.
    pub fn add_string(&mut self, name: &[u8]) {
        self.grid_constant |= name == b"nvvm.grid_constant";
        self.is_hidden |= name == b"amdgpu-hidden-argument";
    }
}

/// Of a function.
#[derive(Clone, Default, Debug)]
pub struct Attributes<'a> {
    pub always_inline: bool,
    pub no_inline: bool,
    pub no_return: bool,
    /// It has `prefix` or `prologue` bytes, to be put with its code.
    pub has_data: bool,
    pub strings: Strings<'a>,
}

/// Names and values. A library's thousands of functions share a few lists.
#[derive(Clone, Default, Debug)]
pub struct Strings<'a>(Option<Arc<Vec<(Text<'a>, Text<'a>)>>>);

impl<'a> Deref for Strings<'a> {
    type Target = [(Text<'a>, Text<'a>)];
    fn deref(&self) -> &Self::Target {
        self.0.as_ref().map_or(&[], |list| list)
    }
}

impl<'a> Strings<'a> {
    pub fn push(&mut self, attribute: (Text<'a>, Text<'a>)) {
        Arc::make_mut(self.0.get_or_insert_default()).push(attribute);
    }
}

impl<'a> Attributes<'a> {
    pub fn string(&self, key: &str) -> Option<&[u8]> {
        self.strings.iter().rfind(|(name, _)| **name == *key.as_bytes()).map(|(_, value)| &**value)
    }

    pub fn merge(&mut self, other: &Attributes<'a>) {
        self.always_inline |= other.always_inline;
        self.no_inline |= other.no_inline;
        self.no_return |= other.no_return;
        if self.strings.is_empty() {
            self.strings = other.strings.clone();
        } else {
            other.strings.iter().for_each(|attribute| self.strings.push(attribute.clone()));
        }
    }
}
