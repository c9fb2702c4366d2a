//! All inputs of a compilation, linked: their symbols, with function bodies and metadata still unread.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use tdgen_rules::Type;

use super::{Attributes, Constant, DataLayout, NodeRef, Signature, Text, Types, ValueAttributes};
use crate::support::diagnostic::{Position, Result};
use crate::target::{Handle, Target};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Symbol(pub u32);

/// In the order in which definitions of one name give way to each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Linkage {
    Internal,
    /// A list for the compiler, such as `llvm.used`.
    Appending,
    AvailableExternally,
    /// All definitions are equivalent, and one that nothing uses can be dropped.
    LinkOnceOdr,
    /// All definitions are equivalent.
    WeakOdr,
    /// A linker may choose a definition that does something else.
    Weak,
    Common,
    External,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SourceKind {
    Program,
    /// Only what the program uses is emitted, and none of it is visible.
    Library,
    /// A library that is compiled without the user's float modes.
    Routines,
}

pub struct Source<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub start: Position,
    pub kind: SourceKind,
    /// Its own data layout, if that is not the module's.
    pub other_layout: Option<Box<DataLayout>>,
}

pub struct Global<'a> {
    /// Empty if it has only a number.
    pub name: Text<'a>,
    pub position: Position,
    pub source: u16,
    pub linkage: Linkage,
    pub space: u32,
    /// What it holds, or its signature.
    pub ty: Type,
    pub definition: Definition<'a>,
}

pub enum Definition<'a> {
    /// Only referred to so far.
    Missing,
    Variable(Variable),
    Function(Box<FunctionHeader<'a>>),
    Alias(Constant),
    /// It gave way to another symbol of its name.
    Linked(Symbol),
}

#[derive(Default)]
pub struct Variable {
    pub initializer: Option<Constant>,
    pub alignment: Option<u64>,
    /// Nothing writes it, not even the host.
    pub is_constant: bool,
    pub is_thread_local: bool,
    pub is_managed: bool,
    pub handle: Option<&'static Handle>,
}

#[derive(Default)]
pub struct FunctionHeader<'a> {
    pub is_kernel: bool,
    pub result: ValueAttributes,
    pub parameters: Vec<Parameter<'a>>,
    pub attributes: Attributes<'a>,
    pub metadata: Vec<(Text<'a>, NodeRef)>,
    pub body: Option<Body>,
}

#[derive(Default)]
pub struct Parameter<'a> {
    /// Empty if it has only a number.
    pub name: Text<'a>,
    pub number: Option<u32>,
    pub attributes: ValueAttributes,
    /// What its typed pointers lead to in the end.
    pub pointee: Option<Type>,
}

/// Where a body lies in its source, in that format's units.
#[derive(Clone, Copy)]
pub struct Body {
    pub start: usize,
    /// Roughly the bytes that it has as text.
    pub weight: usize,
}

pub struct Module<'a> {
    pub target: &'static Target,
    pub types: Types,
    pub sources: Vec<Source<'a>>,
    pub globals: Vec<Global<'a>>,
    pub named_metadata: Vec<(Text<'a>, NodeRef)>,
    pub assembly: Vec<(Position, Text<'a>)>,
    /// Of the variables that name one.
    pub sections: FxHashMap<Symbol, Text<'a>>,
    /// Each variable that has a `!dbg` node, with that node.
    pub described_variables: Vec<(Symbol, NodeRef)>,
    pub(super) exported: FxHashMap<Text<'a>, Symbol>,
}

impl<'a> Index<Symbol> for Module<'a> {
    type Output = Global<'a>;
    fn index(&self, symbol: Symbol) -> &Global<'a> {
        &self.globals[symbol.0 as usize]
    }
}

impl IndexMut<Symbol> for Module<'_> {
    fn index_mut(&mut self, symbol: Symbol) -> &mut Self::Output {
        &mut self.globals[symbol.0 as usize]
    }
}

impl<'a> Global<'a> {
    pub fn function(&self) -> Option<&FunctionHeader<'a>> {
        if let Definition::Function(header) = &self.definition { Some(header) } else { None }
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let Definition::Variable(variable) = &self.definition { Some(variable) } else { None }
    }

    pub fn is_defined(&self) -> bool {
        match &self.definition {
            Definition::Variable(variable) => variable.initializer.is_some(),
            Definition::Function(header) => header.body.is_some(),
            Definition::Alias(_) => true,
            Definition::Missing | Definition::Linked(_) => false,
        }
    }
}

impl<'a> Module<'a> {
    pub fn new(target: &'static Target, layout: DataLayout) -> Module<'a> {
        Module {
            target,
            types: Types::new(target, layout),
            sources: Vec::new(),
            globals: Vec::new(),
            named_metadata: Vec::new(),
            assembly: Vec::new(),
            sections: FxHashMap::default(),
            described_variables: Vec::new(),
            exported: FxHashMap::default(),
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.globals.len() as u32).map(Symbol)
    }

    pub fn source_kind(&self, symbol: Symbol) -> SourceKind {
        self.sources[self[symbol].source as usize].kind
    }

    pub fn signature(&self, function: Symbol) -> &Signature {
        self.types.signature(self[function].ty).expect("a function has a function type")
    }

    /// The symbol that stands for this one after linking.
    pub fn linked(&self, mut symbol: Symbol) -> Symbol {
        while let Definition::Linked(winner) = self[symbol].definition {
            symbol = winner;
        }
        symbol
    }

    /// The function that an alias stands for.
    pub fn aliased_function(&self, alias: Symbol) -> Option<Symbol> {
        let Definition::Alias(aliasee) = &self[alias].definition else { return None };
        let target = self.linked(aliasee.as_symbol()?);
        if self[target].function().is_some() { Some(target) } else { self.aliased_function(target) }
    }

    /// Fails if a source lays a type out otherwise than the module does. `alike` has the types that have passed.
    #[inline]
    pub fn check_layout(
        &self,
        source: u16,
        ty: Type,
        alike: &mut FxHashMap<Type, u64>,
        position: Position,
    ) -> Result<()> {
        match &self.sources[source as usize].other_layout {
            Some(other) if self.types.alignment_if_alike(other, ty, alike).is_none() => position.fail(format!(
                "this input's data layout gives `{}` another size or other offsets than the first input's",
                self.types.show(ty)
            )),
            _ => Ok(()),
        }
    }

    pub fn named_metadata(&self, name: &str) -> impl Iterator<Item = NodeRef> {
        self.named_metadata.iter().filter(move |(key, _)| **key == *name.as_bytes()).map(|&(_, node)| node)
    }

    /// The definition that other inputs see under this name.
    pub fn exported_as(&self, name: &str) -> Option<Symbol> {
        self.exported.get(name.as_bytes()).copied().filter(|&symbol| self[symbol].is_defined())
    }
}
