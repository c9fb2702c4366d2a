//! The addresses and first contents of variables that outlive a call.

use rustc_hash::FxHashMap;

use super::Symbol;
use crate::error::{Result, invalid};
use crate::float::Format;
use crate::memory::{Arena, DYNAMIC_SHARED_ADDRESS, Space, write_number};
use crate::syntax::{Initial, Literal, Source, Variable};
use crate::types::{Class, Type, mask};

/// Where ptxas puts constant memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constants {
    /// In one bank, whose addresses are small and have generic forms.
    OneBank,
    /// Some kernel has a `.ptr .const` parameter, so addresses name their bank and have no generic form.
    Banks,
    /// The same from sm_90 on. All of the module's constants are then global memory, with addresses that need 64 bits,
    /// however wide that parameter is.
    GlobalMemory,
}

impl Constants {
    pub fn of(source: &Source) -> Constants {
        let kernels = source.functions.iter().filter(|function| function.is_kernel);
        let mut parameters = kernels.flat_map(|kernel| &kernel.signature.parameters);
        match parameters.any(|parameter| parameter.pointee == Some(Space::Const)) {
            false => Constants::OneBank,
            true if source.processor < 90 => Constants::Banks,
            true => Constants::GlobalMemory,
        }
    }
}

#[derive(Clone)]
pub struct Image {
    pub address_bits: u32,
    pub constants: Constants,
    /// Machine code makes a shared address generic by putting this word above it.
    pub shared_window_word: Option<u32>,
    pub global: Arena,
    pub constant: Arena,
    pub shared: Arena,
    /// The space, address and size of each variable of the module.
    pub named: FxHashMap<String, (Space, u64, u64)>,
}

impl Image {
    pub fn new(address_bits: u32, constants: Constants) -> Image {
        let [global, constant, shared] =
            [Space::Global, Space::Const, Space::Shared].map(|space| Arena::new(space, address_bits));
        Image {
            address_bits,
            constants,
            shared_window_word: None,
            global,
            constant,
            shared,
            named: FxHashMap::default(),
        }
    }

    pub fn define_all<'a>(
        &mut self,
        variables: &[Variable<'a>],
        symbols: &mut FxHashMap<&'a str, Symbol<'a>>,
    ) -> Result<()> {
        let (declarations, definitions): (Vec<_>, Vec<_>) = variables.iter().partition(|variable| variable.is_extern);
        for variable in definitions.iter().chain(&declarations) {
            if !(variable.is_extern && symbols.contains_key(variable.name)) {
                self.define(variable, symbols).map_err(|error| error.at(variable.line))?;
            }
        }
        for variable in definitions {
            self.initialize(variable, |name| symbols.get(name).copied()).map_err(|error| error.at(variable.line))?;
        }
        Ok(())
    }

    fn define<'a>(&mut self, variable: &Variable<'a>, symbols: &mut FxHashMap<&'a str, Symbol<'a>>) -> Result<()> {
        let (space, address) = self.allocate(variable)?;
        if symbols.insert(variable.name, Symbol::Static { space, address }).is_some() {
            invalid!("`{}` is defined twice", variable.name);
        }
        self.named.insert(variable.name.into(), (space, address, variable.layout.size.unwrap_or(0)));
        Ok(())
    }

    /// The space that a generic address falls in, and the address within it.
    pub fn of_generic(&self, generic: u64) -> (Space, u64) {
        if self.shared_window_word == Some((generic >> 32) as u32) {
            return (Space::Shared, generic & mask(32));
        }
        Space::of_generic(generic, self.address_bits)
    }

    /// The space that holds the bytes of another.
    pub fn home(&self, space: Space) -> Space {
        if space == Space::Const && self.constants == Constants::GlobalMemory { Space::Global } else { space }
    }

    pub fn arena(&mut self, space: Space) -> Result<&mut Arena> {
        match self.home(space) {
            Space::Global => Ok(&mut self.global),
            Space::Const => Ok(&mut self.constant),
            Space::Shared => Ok(&mut self.shared),
            Space::Local | Space::Param => invalid!("a {space} variable must be declared in a function"),
        }
    }

    /// An external variable gets zeroed storage, as though the host had defined it.
    pub fn allocate(&mut self, variable: &Variable) -> Result<(Space, u64)> {
        let Some(space) = variable.space else { invalid!("a register must be declared in a function") };
        if space == Space::Shared && variable.layout.size.is_none() {
            return Ok((space, DYNAMIC_SHARED_ADDRESS));
        }
        let (arena, size) = (self.arena(space)?, variable.layout.size.unwrap_or(0));
        let address = arena.allocate(size, variable.layout.align)?;
        if space != Space::Shared {
            arena.get_mut(address, size)?.fill(0);
        }
        Ok((space, address))
    }

    pub fn initialize<'a>(&mut self, variable: &Variable, look_up: impl Fn(&str) -> Option<Symbol<'a>>) -> Result<()> {
        for (index, initial) in &variable.initializer {
            let Some(Symbol::Static { space: space @ (Space::Global | Space::Const), address }) =
                look_up(variable.name)
            else {
                invalid!("`{}` is in a space that cannot be initialized", variable.name);
            };
            let value = self.initial_value(initial, variable.ty, &look_up)?;
            let size = variable.ty.bytes();
            write_number(self.arena(space)?.get_mut(address + index * size, size)?, value);
        }
        Ok(())
    }

    fn initial_value<'a>(
        &self,
        initial: &Initial,
        ty: Type,
        look_up: impl Fn(&str) -> Option<Symbol<'a>>,
    ) -> Result<u64> {
        let base = match initial.symbol.map(|name| (name, look_up(name))) {
            None => 0,
            Some((_, Some(Symbol::Function(address)))) => address,
            Some((_, Some(Symbol::Static { space: space @ (Space::Global | Space::Const), address }))) => {
                address + if initial.is_generic { self.home(space).window(self.address_bits) } else { 0 }
            }
            Some((name, _)) => invalid!("`{name}` is not a function or a global or constant variable"),
        };
        let value = base.wrapping_add(literal_bits(initial.literal, ty)?);
        Ok((value & initial.mask).unbounded_shr(initial.mask.trailing_zeros()))
    }
}

/// A literal as a value of a type. Integers are not yet cut to its width.
pub fn literal_bits(literal: Literal, ty: Type) -> Result<u64> {
    Ok(match (literal, ty.class, ty.bits()) {
        (Literal::Integer(value), Class::Predicate, _) => (value != 0).into(),
        (Literal::Integer(value), Class::Bits | Class::Signed | Class::Unsigned, _) => value as u64,
        (Literal::Single(bits), Class::Bits | Class::Float(Format::F32), 32) => bits.into(),
        (Literal::Double(bits), Class::Bits | Class::Float(Format::F64), 64) => bits,
        (Literal::Single(bits), Class::Float(Format::F64), _) => Format::F64.encode(Format::F32.decode(bits.into())),
        (Literal::Double(bits), Class::Float(Format::F32), 32) => Format::F32.encode(f64::from_bits(bits)),
        _ => invalid!("a literal does not suit the type that it is given"),
    })
}
