//! Constants, of instructions and of initializers.

use tdgen_rules::Type;

use super::{Printer, commas, quoted};
use crate::ir::{Aggregate, Bits, Constant, Expression, sign_extend};

impl Printer<'_, '_> {
    pub(super) fn typed_constant(&mut self, ty: Type, constant: &Constant) -> String {
        format!("{} {}", self.ty(ty), self.constant(ty, constant))
    }

    pub(super) fn constant(&mut self, ty: Type, constant: &Constant) -> String {
        let types = &self.module.types;
        match constant {
            Constant::Zero if ty.is_aggregate() => "zeroinitializer".into(),
            Constant::Zero => self.bits(ty, &[]),
            Constant::Undefined => "undef".into(),
            Constant::Poison => "poison".into(),
            Constant::Bits(bits) => self.bits(ty, &bits.0),
            Constant::Symbol(symbol) => self.symbol(*symbol),
            Constant::Bytes(bytes) if types.element(ty).is_some_and(|(_, element)| element == Type::I8) => {
                format!("c{}", quoted(bytes))
            }
            Constant::Bytes(bytes) => {
                let element = |(offset, field): (u64, Type)| {
                    let bytes = bytes[offset as usize..][..field.bytes() as usize].iter().rev();
                    let bits = Bits::of(bytes.fold(0, |bits, &byte| bits << 8 | u128::from(byte)));
                    self.typed_constant(field, &Constant::Bits(bits))
                };
                format!("[{}]", commas(types.fields(ty).map(element)))
            }
            Constant::Members(members) => {
                let member_type = |index| types.field(ty, index).map_or(ty.element(), |(_, field)| field);
                let list = commas(
                    members.iter().zip(0..).map(|(member, index)| self.typed_constant(member_type(index), member)),
                );
                match types.aggregate(ty) {
                    Some(Aggregate::Struct { is_packed: true, .. }) => format!("<{{{list}}}>"),
                    Some(Aggregate::Struct { .. }) => format!("{{{list}}}"),
                    Some(_) => format!("[{list}]"),
                    None => format!("<{list}>"),
                }
            }
            Constant::Expression(expression) => self.expression(ty, expression),
        }
    }

    fn expression(&mut self, ty: Type, expression: &Expression) -> String {
        let mut list =
            |operands: &[(Type, Constant)]| commas(operands.iter().map(|(ty, each)| self.typed_constant(*ty, each)));
        match expression {
            Expression::Address { element, operands } => {
                format!("getelementptr ({1}, {0})", list(operands), self.ty(*element))
            }
            Expression::Operation { op, operands } => format!("{1} ({0})", list(operands), self.target.name(*op)),
            Expression::Cast { op, from, value } => {
                let by_kind = if from.element().is_pointer() { "ptrtoint" } else { "inttoptr" };
                let keyword = op.map_or(by_kind, |op| self.target.name(op));
                format!("{keyword} ({} to {})", self.typed_constant(*from, value), self.ty(ty))
            }
        }
    }

    pub(super) fn bits(&mut self, ty: Type, limbs: &[u64]) -> String {
        let (width, is_zero) = (ty.element_bits(), limbs.iter().all(|&limb| limb == 0));
        let word = |index: u32| Bits::word(limbs, 64 * index, width - 64 * index);
        if let Some(float) = self.target.float_types.iter().find(|float| float.value == ty) {
            return match width {
                32 => format!("0x{:016X}", widened(word(0) as u32)),
                128 => format!("0x{}{:016X}{:016X}", float.hex_prefix, word(0), word(1)),
                _ => format!("0x{}{:02$X}", float.hex_prefix, word(0), width as usize / 4),
            };
        }
        match width {
            _ if ty.is_vector() && !is_zero => {
                let lane = |index: u32| {
                    let mut lane = Bits::default();
                    lane.place(0, limbs, index * width, width);
                    self.typed_constant(ty.element(), &Constant::Bits(lane))
                };
                format!("<{}>", commas((0..ty.lanes()).map(lane)))
            }
            _ if ty.is_pointer() && is_zero => "null".into(),
            _ if ty.is_pointer() => format!("inttoptr (i{width} {} to {})", word(0), self.ty(ty)),
            _ if !ty.is_int() => "zeroinitializer".into(),
            1 => (!is_zero).to_string(),
            ..=64 => sign_extend(word(0), width).to_string(),
            _ if limbs.iter().skip(1).all(|&limb| limb == 0) => word(0).to_string(),
            _ => (0..width.div_ceil(64)).rev().fold("u0x".into(), |text, index| format!("{text}{:016X}", word(index))),
        }
    }
}

/// LLVM writes a `float` as the `double` of its value. The processor's conversion would quieten a NaN.
fn widened(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        number if number.is_nan() => u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29,
        number => f64::from(number).to_bits(),
    }
}
