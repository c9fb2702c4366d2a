//! Constants as readers find them, before they become values or the bytes of an initializer.

use smallvec::SmallVec;
use tdgen_rules::{Op, Type};

use super::Symbol;

/// The bits of a scalar or vector, low limb first. Limbs that are missing are zero.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Bits(pub SmallVec<[u64; 2]>);

impl Bits {
    pub fn of(value: u128) -> Bits {
        Bits(SmallVec::from_buf([value as u64, (value >> 64) as u64]))
    }

    /// Up to 64 bits from `offset` on.
    pub fn word(limbs: &[u64], offset: u32, width: u32) -> u64 {
        let limb = |index: u32| u128::from(limbs.get(index as usize).copied().unwrap_or(0));
        ((limb(offset / 64) | limb(offset / 64 + 1) << 64) >> (offset % 64)) as u64 & mask(width)
    }

    /// Copies `width` bits from `from` in `limbs` to `to`, where all bits are still zero.
    pub fn place(&mut self, to: u32, limbs: &[u64], from: u32, width: u32) {
        self.0.resize(self.0.len().max((to + width).div_ceil(64) as usize), 0);
        for done in (0..width).step_by(64) {
            let word = u128::from(Bits::word(limbs, from + done, width - done)) << ((to + done) % 64);
            let index = ((to + done) / 64) as usize;
            self.0[index] |= word as u64;
            if word >> 64 != 0 {
                self.0[index + 1] |= (word >> 64) as u64;
            }
        }
    }

    /// A signed number in `width` bits.
    pub fn signed(value: i64, width: u32) -> Bits {
        let mut limbs = SmallVec::from_elem((value >> 63) as u64, width.div_ceil(64).max(1) as usize);
        limbs[0] = value as u64;
        Bits(limbs).truncated(width)
    }

    pub fn truncated(mut self, width: u32) -> Bits {
        self.0.truncate(width.div_ceil(64) as usize);
        if let Some(last) = self.0.get_mut(width as usize / 64) {
            *last &= mask(width % 64);
        }
        self
    }
}

/// The low `width` bits, or all 64.
#[inline]
pub fn mask(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

#[inline]
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    let spare = 64 - width.clamp(1, 64);
    (bits << spare) as i64 >> spare
}

/// A constant of a type that its context gives.
#[derive(Clone, Debug)]
pub enum Constant {
    Zero,
    Undefined,
    Poison,
    Bits(Bits),
    /// An array of scalars, as its bytes in memory.
    Bytes(Vec<u8>),
    /// The fields, elements or lanes.
    Members(Vec<Constant>),
    Symbol(Symbol),
    Expression(Box<Expression>),
}

#[derive(Clone, Debug)]
pub enum Expression {
    /// The pointer comes first among the operands.
    Address {
        element: Type,
        operands: Vec<(Type, Constant)>,
    },
    /// A cast by its keyword's operation, where `ptrtoint` and `inttoptr` have none.
    Cast {
        op: Option<Op>,
        from: Type,
        value: Constant,
    },
    Operation {
        op: Op,
        operands: Vec<(Type, Constant)>,
    },
}

impl Constant {
    pub fn as_u64(&self) -> Option<u64> {
        match self {
            Constant::Zero => Some(0),
            Constant::Bits(Bits(limbs)) => Some(limbs.first().copied().unwrap_or(0)),
            _ => None,
        }
    }

    pub fn is_undefined(&self) -> bool {
        match self {
            Constant::Members(members) => members.iter().all(Constant::is_undefined),
            _ => matches!(self, Constant::Undefined | Constant::Poison),
        }
    }

    /// A vector from its lanes: its bits, unless a lane is an address.
    pub fn vector(ty: Type, lanes: Vec<Constant>) -> Constant {
        let (mut bits, width) = (Bits::default(), ty.element_bits());
        for (index, lane) in lanes.iter().enumerate() {
            match lane {
                Constant::Bits(Bits(limbs)) => bits.place(index as u32 * width, limbs, 0, width),
                Constant::Zero | Constant::Undefined | Constant::Poison => {}
                _ => return Constant::Members(lanes),
            }
        }
        Constant::Bits(bits)
    }

    /// The symbol under any casts.
    pub fn as_symbol(&self) -> Option<Symbol> {
        match self {
            Constant::Symbol(symbol) => Some(*symbol),
            Constant::Expression(expression) => match &**expression {
                Expression::Cast { value, from, .. } if from.is_pointer() => value.as_symbol(),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn for_each_symbol(&self, visit: &mut impl FnMut(Symbol)) {
        match self {
            Constant::Symbol(symbol) => visit(*symbol),
            Constant::Members(members) => members.iter().for_each(|member| member.for_each_symbol(visit)),
            Constant::Expression(expression) => match &**expression {
                Expression::Cast { value, .. } => value.for_each_symbol(visit),
                Expression::Address { operands, .. } | Expression::Operation { operands, .. } => {
                    operands.iter().for_each(|(_, operand)| operand.for_each_symbol(visit))
                }
            },
            _ => {}
        }
    }
}
