//! The one walk from a pointer to what it was derived from.

use crate::ir::{Function, Linkage, Module, StackSlot, Value};
use crate::target::op;

/// A pointer as an offset from another, through any casts between address spaces.
#[derive(Clone, Copy)]
pub struct Derived {
    pub base: Value,
    /// In bytes, if it is constant.
    pub offset: Option<i64>,
}

/// The pointer that an instruction moves or casts, if that is what it does.
#[inline(always)]
fn step(function: &Function, pointer: Value) -> Option<Derived> {
    let operand = |index: usize| function.operands(pointer)[index];
    match function[pointer].op {
        op::ADDRSPACECAST => Some(Derived::itself(operand(0))),
        op::PTRADD => Some(Derived { base: operand(0), offset: function.known_signed(operand(1)) }),
        _ => None,
    }
}

impl Derived {
    #[inline]
    fn itself(base: Value) -> Derived {
        Derived { base, offset: Some(0) }
    }

    #[inline]
    fn then(self, inner: Derived) -> Derived {
        Derived { base: inner.base, offset: self.offset.zip(inner.offset).and_then(|(a, b)| a.checked_add(b)) }
    }

    /// For one pointer. It takes only a few steps, so the base may itself be derived.
    pub fn of(function: &Function, pointer: Value) -> Derived {
        const STEPS: usize = 8;
        let next = |so_far: &Derived| step(function, so_far.base).map(|inner| so_far.then(inner));
        std::iter::successors(Some(Derived::itself(pointer)), next).take(STEPS).last().expect("there is a first")
    }

    /// The same, if so many bytes from the pointer on are known to lie within one stack variable.
    pub fn on_stack(function: &Function, pointer: Value, bytes: u64) -> Option<Derived> {
        let derived = Derived::of(function, pointer);
        let slot = (function[derived.base].op == op::STACK_SLOT)
            .then(|| function.slots[function[derived.base].data as usize])?;
        (u64::try_from(derived.offset?).ok()?.checked_add(bytes)? <= slot.size).then_some(derived)
    }
}

/// The size and alignment of the stack variable or defined variable that this is the address of.
pub fn extent_of(module: &Module, function: &Function, object: Value) -> Option<StackSlot> {
    if function[object].op == op::STACK_SLOT {
        return Some(function.slots[function[object].data as usize]);
    }
    let global = Some(&module[function.symbol(object)?]).filter(|global| global.is_defined())?;
    let alignment = global.variable().filter(|variable| variable.handle.is_none())?.alignment?;
    (global.linkage != Linkage::Weak).then(|| StackSlot { size: module.types.size(global.ty), alignment })
}

/// Whether an access like this one cannot fail at this pointer, wherever it runs. Its alignment may have held only there.
pub fn is_always_loadable(module: &Module, function: &Function, access: Value, pointer: Value) -> bool {
    let ty = function[if function[access].op == op::STORE { function.operands(access)[0] } else { access }].ty;
    let (Derived { base, offset }, wanted) = (Derived::of(function, pointer), function[access].traits().alignment());
    let offset = offset.and_then(|offset| u64::try_from(offset).ok());
    extent_of(module, function, base).zip(offset).is_some_and(|(StackSlot { size, alignment }, offset)| {
        offset.saturating_add(ty.bytes().into()) <= size && (alignment | offset).is_multiple_of(wanted.into())
    })
}

/// The bases of all pointers of a function, however long their chains are.
pub struct Bases {
    /// For each value, its place in `derived` plus one, or zero.
    places: Vec<u32>,
    derived: Vec<Derived>,
}

impl Bases {
    /// `instructions` must have each one after its operands, phis aside.
    pub fn new(function: &Function, instructions: impl Iterator<Item = Value>) -> Bases {
        let mut bases = Bases::empty(function);
        instructions.for_each(|value| _ = bases.derive(function, value));
        bases
    }

    pub fn empty(function: &Function) -> Bases {
        Bases { places: vec![0; function.value_count()], derived: Vec::with_capacity(function.value_count() / 4) }
    }

    /// Takes in the next instruction. Returns whether it only moves or casts another pointer.
    #[inline]
    pub fn derive(&mut self, function: &Function, value: Value) -> bool {
        let Some(outer) = step(function, value) else { return false };
        self.derived.push(outer.then(self.of(outer.base)));
        self.places[value.index()] = self.derived.len() as u32;
        true
    }

    #[inline]
    pub fn of(&self, pointer: Value) -> Derived {
        match self.places[pointer.index()] {
            0 => Derived::itself(pointer),
            place => self.derived[place as usize - 1],
        }
    }
}
