//! Builds one function's body: scopes, slots and labels. `isa` supplies the steps.

use rustc_hash::FxHashMap;

use super::{Constants, Image};
use crate::code::{Body, CARRY, Label, Name, Place, Slot, Special, Step, ZERO};
use crate::debugger::Breakpoints;
use crate::error::{Error, Result, invalid};
use crate::isa;
use crate::memory::{JUNK, Space};
use crate::syntax::{Function, Signature, Statement, Variable};
use crate::types::{Type, mask};

#[derive(Clone, Copy)]
pub enum Symbol<'a> {
    /// A 128-bit register has two slots in a row, and a vector has them for each element.
    Register {
        slot: Slot,
        ty: Type,
        vector_length: u32,
    },
    Static {
        space: Space,
        address: u64,
    },
    /// A parameter of a call is declared in `.param` but stored in local memory.
    Frame {
        declared: Space,
        stored: Space,
        place: Place,
    },
    Function(u64),
    Label(Label),
    Prototype(&'a Signature<'a>),
    BranchTargets(&'a [&'a str]),
    CallTargets,
}

#[derive(Default)]
struct Scope<'a> {
    symbols: FxHashMap<&'a str, Symbol<'a>>,
    /// Declarations like `%r<9>`, whose registers get slots when first used.
    numbered: FxHashMap<&'a str, &'a Variable<'a>>,
}

pub struct Builder<'a, 'm> {
    image: &'m mut Image,
    module_symbols: &'m FxHashMap<&'a str, Symbol<'a>>,
    scopes: Vec<Scope<'a>>,
    constants: FxHashMap<u64, Slot>,
    specials: FxHashMap<Special, Slot>,
    body: Body,
    line: u32,
    breakpoints: Option<&'m Breakpoints>,
    /// The source file and line of the next instruction.
    place: (u32, u32),
}

impl<'a, 'm> Builder<'a, 'm> {
    pub fn new(
        image: &'m mut Image,
        module_symbols: &'m FxHashMap<&'a str, Symbol<'a>>,
        breakpoints: Option<&'m Breakpoints>,
    ) -> Self {
        Builder {
            image,
            module_symbols,
            scopes: vec![Scope::default()],
            constants: FxHashMap::from_iter([(0, ZERO)]),
            specials: FxHashMap::default(),
            body: Body { initial_slots: vec![0; CARRY as usize + 1], ..Body::default() },
            line: 0,
            breakpoints,
            place: Default::default(),
        }
    }

    pub fn build(mut self, function: &'a Function<'a>, statements: &'a [Statement<'a>]) -> Result<Body> {
        self.line = function.line;
        self.function(function, statements).map_err(|error| error.at(self.line))?;
        Ok(self.body)
    }

    fn function(&mut self, function: &'a Function<'a>, statements: &'a [Statement<'a>]) -> Result<()> {
        let stored = if function.is_kernel { Space::Param } else { Space::Local };
        let mut places = |variables: &'a [Variable<'a>]| {
            variables.iter().map(|variable| self.declare_in_frame(variable, stored)).collect::<Result<Vec<_>>>()
        };
        (self.body.parameters, self.body.results) =
            (places(&function.signature.parameters)?, places(&function.signature.results)?);
        self.body.register_slots.clear();
        self.block(statements)?;
        self.emit(Step::Return);
        self.keep_names();
        Ok(())
    }

    fn block(&mut self, statements: &'a [Statement<'a>]) -> Result<()> {
        self.scopes.push(Scope::default());
        for statement in statements {
            let (name, symbol) = match statement {
                Statement::Label { line, name } => {
                    self.line = *line;
                    (name, Symbol::Label(self.new_label()))
                }
                Statement::Prototype(name, signature) => (name, Symbol::Prototype(signature)),
                Statement::BranchTargets(name, targets) => (name, Symbol::BranchTargets(targets)),
                Statement::CallTargets(name) => (name, Symbol::CallTargets),
                _ => continue,
            };
            self.bind(name, symbol)?;
        }
        for statement in statements {
            match statement {
                Statement::Label { name, .. } => {
                    let label = self.label(name)?;
                    self.place_label(label);
                }
                &Statement::Location(place) => self.place = place,
                Statement::Variable(variable) => self.declare(variable)?,
                Statement::Instruction(instruction) => {
                    self.line = instruction.line;
                    if let Some(breakpoints) = self.breakpoints.filter(|_| self.place.1 != 0) {
                        self.emit(Step::Line(self.place, breakpoints.at(self.place)));
                    }
                    isa::decode(self, instruction)?;
                }
                Statement::Block(inner) => self.block(inner)?,
                _ => {}
            }
        }
        if self.scopes.len() == 2 {
            self.keep_names();
        }
        self.scopes.pop();
        Ok(())
    }

    /// Those of the innermost scope.
    fn keep_names(&mut self) {
        let Some(scope) = self.scopes.last().filter(|_| self.breakpoints.is_some()) else { return };
        self.body.names.extend(scope.symbols.iter().filter_map(|(&name, symbol)| {
            let meaning = match *symbol {
                Symbol::Label(label) => Name::Label(label),
                Symbol::Register { slot, .. } => Name::Slot(None, slot),
                Symbol::Frame { stored, place, .. } => Name::Slot(Some(stored), place.slot),
                Symbol::Static { space, address } => Name::Static(space, address),
                _ => return None,
            };
            Some((name.into(), meaning))
        }));
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the parameters' scope is never left")
    }

    fn bind(&mut self, name: &'a str, symbol: Symbol<'a>) -> Result<()> {
        if self.innermost().symbols.insert(name, symbol).is_some() {
            invalid!("`{name}` is declared twice");
        }
        Ok(())
    }

    fn declare(&mut self, variable: &'a Variable<'a>) -> Result<()> {
        self.line = variable.line;
        match variable.space {
            None if variable.numbered.is_some() => {
                self.innermost().numbered.insert(variable.name, variable);
            }
            None | Some(Space::Local | Space::Param) => {
                let place = self.declare_in_frame(variable, Space::Local)?;
                self.body.variables.extend((!place.is_register).then_some(place));
            }
            Some(_) => {
                let (space, address) = self.image.allocate(variable)?;
                let symbol = Symbol::Static { space, address };
                self.bind(variable.name, symbol)?;
                let outer = self.module_symbols;
                self.image.initialize(variable, |name| {
                    if name == variable.name { Some(symbol) } else { outer.get(name).copied() }
                })?;
            }
        }
        Ok(())
    }

    fn declare_in_frame(&mut self, variable: &'a Variable<'a>, stored: Space) -> Result<Place> {
        if !variable.initializer.is_empty() {
            invalid!("`{}` is in a space that cannot be initialized", variable.name);
        }
        let slot = self.body.initial_slots.len() as Slot;
        let place = Place { slot, is_register: variable.space.is_none(), layout: variable.layout };
        let symbol = match variable.space {
            None => self.new_register(variable),
            Some(declared) => {
                self.new_slot(0);
                Symbol::Frame { declared, stored, place }
            }
        };
        self.bind(variable.name, symbol)?;
        Ok(place)
    }

    fn new_register(&mut self, &Variable { ty, vector_length, .. }: &Variable) -> Symbol<'a> {
        let slot = self.body.initial_slots.len() as Slot;
        for _ in 0..ty.bits().div_ceil(64) * vector_length {
            let slot = self.new_slot(JUNK & mask(ty.bits()));
            self.body.register_slots.push(slot);
        }
        Symbol::Register { slot, ty, vector_length }
    }

    pub fn look_up(&mut self, name: &'a str) -> Option<Symbol<'a>> {
        let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        for depth in (0..self.scopes.len()).rev() {
            if let Some(&symbol) = self.scopes[depth].symbols.get(name) {
                return Some(symbol);
            }
            if let Some(&variable) = self.scopes[depth].numbered.get(stem)
                && digits.parse().is_ok_and(|number: u64| Some(number) < variable.numbered)
            {
                let symbol = self.new_register(variable);
                self.scopes[depth].symbols.insert(name, symbol);
                return Some(symbol);
            }
        }
        self.module_symbols.get(name).copied()
    }

    pub fn symbol(&mut self, name: &'a str) -> Result<Symbol<'a>> {
        self.look_up(name).ok_or_else(|| Error::invalid(format!("`{name}` is not declared")))
    }

    pub fn label(&mut self, name: &'a str) -> Result<Label> {
        let Symbol::Label(label) = self.symbol(name)? else { invalid!("`{name}` is not a label") };
        Ok(label)
    }

    pub fn address_bits(&self) -> u32 {
        self.image.address_bits
    }

    pub fn has_generic_addresses(&self, space: Space) -> bool {
        space != Space::Const || self.image.constants == Constants::OneBank
    }

    pub fn new_slot(&mut self, initial: u64) -> Slot {
        self.body.initial_slots.push(initial);
        self.body.initial_slots.len() as Slot - 1
    }

    pub fn constant(&mut self, value: u64) -> Slot {
        let slot = self.constants.get(&value).copied().unwrap_or_else(|| self.new_slot(value));
        self.constants.insert(value, slot);
        slot
    }

    pub fn special(&mut self, special: Special) -> Slot {
        self.specials.get(&special).copied().unwrap_or_else(|| {
            let slot = self.new_slot(0);
            self.specials.insert(special, slot);
            self.body.special_slots.push((slot, special));
            slot
        })
    }

    pub fn new_label(&mut self) -> Label {
        self.body.labels.push(0);
        self.body.labels.len() as Label - 1
    }

    pub fn place_label(&mut self, label: Label) {
        self.body.labels[label as usize] = self.body.steps.len() as u32;
    }

    pub fn emit(&mut self, step: Step) {
        self.body.steps.push(step);
        self.body.lines.push(self.line);
    }
}
