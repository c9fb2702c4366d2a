//! An initializer as one image of bytes, and the addresses that go in it.

use std::borrow::Cow;

use tdgen_rules::Type;

use crate::ir::{Bits, Constant, Definition, Expression, Module, Symbol, mask, sign_extend};
use crate::rules::fold_bits;
use crate::support::diagnostic::show;
use crate::support::limits;
use crate::target::op;

type Result<T> = std::result::Result<T, String>;

/// A number, or an address plus a number.
#[derive(Clone, Copy)]
pub struct Address {
    pub symbol: Option<Symbol>,
    pub is_generic: bool,
    pub offset: i64,
}

pub struct Relocation {
    pub offset: usize,
    /// How many of the address's low bytes are stored.
    pub bytes: usize,
    pub address: Address,
}

/// All bytes past the end of `bytes` are zero.
pub struct Image<'m, 'a> {
    module: &'m Module<'a>,
    /// A large table is often one array, which needs no copy.
    pub bytes: Cow<'m, [u8]>,
    pub relocations: Vec<Relocation>,
}

fn without_last_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

fn within_limit(offset: u64, bytes: &[u8]) -> Result<&[u8]> {
    match offset + bytes.len() as u64 <= limits::INITIALIZER_BYTES {
        true => Ok(bytes),
        false => Err("has more than 1 GiB before its last byte that is not zero".into()),
    }
}

impl<'m, 'a> Image<'m, 'a> {
    pub fn of(module: &'m Module<'a>, ty: Type, constant: &'m Constant) -> Result<Self> {
        let mut image = Image { module, bytes: Cow::default(), relocations: Vec::new() };
        match constant {
            Constant::Bytes(bytes) => image.bytes = within_limit(0, without_last_zeros(bytes))?.into(),
            _ => image.add(ty, constant, 0)?,
        }
        Ok(image)
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            let (bytes, image) = (within_limit(offset, bytes)?, self.bytes.to_mut());
            image.resize(offset as usize, 0);
            image.extend_from_slice(bytes);
        }
        Ok(())
    }

    fn add(&mut self, ty: Type, constant: &Constant, offset: u64) -> Result<()> {
        let types = &self.module.types;
        match constant {
            Constant::Zero | Constant::Undefined | Constant::Poison => Ok(()),
            Constant::Bytes(bytes) => self.put(offset, without_last_zeros(bytes)),
            Constant::Bits(Bits(limbs)) => {
                let bytes: Vec<u8> = limbs.iter().flat_map(|limb| limb.to_le_bytes()).collect();
                self.put(offset, without_last_zeros(&bytes))
            }
            Constant::Members(lanes) if ty.is_vector() && ty.element_bits().is_multiple_of(8) => {
                let stride = u64::from(ty.element().bytes());
                lanes
                    .iter()
                    .zip(0..)
                    .try_for_each(|(lane, index)| self.add(ty.element(), lane, offset + index * stride))
            }
            Constant::Members(members) if ty.is_aggregate() => {
                types.fields(ty).zip(members).try_for_each(|((at, field), member)| self.add(field, member, offset + at))
            }
            _ => match self.evaluate(ty, constant)? {
                Address { symbol: None, offset: number, .. } => {
                    self.add(ty, &Constant::Bits(Bits::of((number as u64).into()).truncated(ty.bits())), offset)
                }
                _ if !ty.bits().is_multiple_of(8) => Err("holds an address that is cut within a byte".into()),
                address => {
                    let bytes = (ty.bytes() as usize).min(8);
                    self.relocations.push(Relocation { offset: offset as usize, bytes, address });
                    self.put(offset, &[0; 8][..bytes])
                }
            },
        }
    }

    /// A number comes zero-extended from the type's width.
    fn evaluate(&self, ty: Type, constant: &Constant) -> Result<Address> {
        let unknown = || Err("holds an expression that cannot be worked out before it is loaded".to_owned());
        let number = |bits: i64| Ok(Address { symbol: None, is_generic: false, offset: bits & mask(ty.bits()) as i64 });
        let expression = match constant {
            _ if ty.is_vector() || ty.is_aggregate() => return unknown(),
            Constant::Symbol(symbol) => return self.address_of(ty, self.module.linked(*symbol)),
            Constant::Expression(expression) => expression,
            _ if ty.bits() > 64 => return unknown(),
            _ => return number(constant.as_u64().unwrap_or(0) as i64),
        };
        match &**expression {
            Expression::Cast { op, from, value } => match (self.evaluate(*from, value)?, *op) {
                (Address { symbol: None, offset, .. }, Some(op::SEXT)) if ty.bits() <= 64 => {
                    number(sign_extend(offset as u64, from.bits()))
                }
                (
                    Address { symbol: None, offset, .. },
                    None | Some(op::TRUNC | op::ZEXT | op::BITCAST | op::ADDRSPACECAST),
                ) => number(offset),
                (address, Some(op::ADDRSPACECAST)) => {
                    Ok(Address { is_generic: ty.space() == self.module.target.conventions.generic, ..address })
                }
                // Only the low bytes of an address can be named, so what has been cut cannot be extended again.
                (address, None | Some(op::TRUNC | op::BITCAST)) if from.is_pointer() || ty.bits() <= from.bits() => {
                    Ok(address)
                }
                _ => unknown(),
            },
            Expression::Address { element, operands } => {
                let (base, types) = (self.evaluate(operands[0].0, &operands[0].1)?, &self.module.types);
                let (mut outer, mut offset) = (None, base.offset);
                for (index_type, index) in &operands[1..] {
                    let Address { symbol: None, offset: index, .. } = self.evaluate(*index_type, index)? else {
                        return unknown();
                    };
                    let index = sign_extend(index as u64, index_type.bits());
                    let step = |(stride, inner): (u64, Type)| (stride.wrapping_mul(index as u64), inner);
                    let found = match outer {
                        None => Some(step((types.size(*element), *element))),
                        Some(outer) => types.element(outer).map(step).or_else(|| types.field(outer, index as u64)),
                    };
                    let (bytes, inner) = found.ok_or("holds an index that names no field")?;
                    (outer, offset) = (Some(inner), offset.wrapping_add(bytes as i64));
                }
                if base.symbol.is_none() { number(offset) } else { Ok(Address { offset, ..base }) }
            }
            Expression::Operation { op, operands } => {
                let ([(left_type, left), (right_type, right)], ..=64) = (&operands[..], ty.bits()) else {
                    return unknown();
                };
                let (left, right) = (self.evaluate(*left_type, left)?, self.evaluate(*right_type, right)?);
                match (*op, left.symbol, right.symbol) {
                    (op::ADD, Some(_), None) => Ok(Address {
                        offset: left.offset.wrapping_add(sign_extend(right.offset as u64, ty.bits())),
                        ..left
                    }),
                    (op::ADD, None, Some(_)) => Ok(Address {
                        offset: right.offset.wrapping_add(sign_extend(left.offset as u64, ty.bits())),
                        ..right
                    }),
                    (op::SUB, Some(_), None) => Ok(Address {
                        offset: left.offset.wrapping_sub(sign_extend(right.offset as u64, ty.bits())),
                        ..left
                    }),
                    (op::SUB, a, b) if (a, left.is_generic) == (b, right.is_generic) => {
                        number(left.offset.wrapping_sub(right.offset))
                    }
                    (op, None, None) => fold_bits(op, *left_type, left.offset as u64, right.offset as u64)
                        .map_or_else(unknown, |bits| number(bits as i64)),
                    _ => unknown(),
                }
            }
        }
    }

    fn address_of(&self, ty: Type, symbol: Symbol) -> Result<Address> {
        let global = &self.module[symbol];
        if ty.space() != global.space {
            return Err(format!("uses `@{}` as a pointer into another address space", show(&global.name)));
        }
        match &global.definition {
            Definition::Alias(aliasee) => self.evaluate(ty, aliasee),
            Definition::Variable(_)
                if global.space != self.module.target.conventions.generic
                    && !self.module.target.space(global.space).is_some_and(|space| space.initialized) =>
            {
                Err(format!("holds the address of `@{}`, which is not known until a kernel runs", show(&global.name)))
            }
            _ => Ok(Address {
                symbol: Some(symbol),
                is_generic: global.space == self.module.target.conventions.generic,
                offset: 0,
            }),
        }
    }
}
