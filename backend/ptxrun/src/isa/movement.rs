//! Moves, loads, stores and addresses.

use super::decoder::Decoder;
use super::operands::{Fit, halves};
use crate::code::{Coherence, Load, MemoryCopy, Slot, Step, Store};
use crate::error::{Error, Result, invalid};
use crate::memory::{JUNK, Space};
use crate::modifiers::Modifiers;
use crate::syntax::{Literal, Operand};
use crate::types::{Type, mask};

const IN_MEMORY: &str = "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";
pub const SCOPES: &[&str] = &["cta", "cluster", "gpu", "sys"];

pub fn mov<'a>(d: &mut Decoder<'a, '_, '_>) -> Result<()> {
    let count = take_vector_length(d);
    let ty = d.take_type("pred b16 b32 b64 b128 u16 u32 u64 s16 s32 s64 f32 f64")?;
    let (destinations, sources) = match d.operands()? {
        [Operand::Vector(parts), whole] if count == 1 => return unpack(d, ty, parts, whole),
        [whole, Operand::Vector(parts)] if count == 1 => return pack(d, ty, whole, parts),
        [destination, source] => (
            d.elements(destination, count, |d, element| d.destination(element, ty))?,
            d.elements(source, count, |d, element| d.source_or_symbol(element, ty, Fit::Exact))?,
        ),
    };
    let held = |d: &mut Decoder, slot| if count == 1 { slot } else { d.temporary(&[slot], |[value, ..]| value) };
    let sources: Vec<_> = all_halves(sources, ty).into_iter().map(|slot| held(d, slot)).collect();
    for (destination, source) in all_halves(destinations, ty).into_iter().zip(sources) {
        d.emit_copy(destination, ty.bits(), source);
    }
    Ok(())
}

fn part_type(whole: Type, parts: &[Operand]) -> Result<Type> {
    if whole != Type::untyped(whole.bits())
        || !matches!(parts.len(), 1 | 2 | 4)
        || whole.bits() < 8 * parts.len() as u32
    {
        invalid!("cannot be split into {} parts", parts.len());
    }
    Ok(Type::untyped(whole.bits() / parts.len() as u32))
}

fn pack<'a>(d: &mut Decoder<'a, '_, '_>, ty: Type, whole: &Operand<'a>, parts: &[Operand<'a>]) -> Result<()> {
    let part = part_type(ty, parts)?;
    let sources = all_halves(parts.iter().map(|source| d.source(source, part)).collect::<Result<_>>()?, part);
    let bits = part.bits().min(64);
    for (half, sources) in halves(d.destination(whole, ty)?, ty).zip(sources.chunks((64 / bits) as usize)) {
        d.emit_compute(half, ty.bits(), sources, move |parts| {
            parts.iter().rfold(0, |whole: u64, part| whole.unbounded_shl(bits) | part)
        });
    }
    Ok(())
}

fn unpack<'a>(d: &mut Decoder<'a, '_, '_>, ty: Type, parts: &[Operand<'a>], whole: &Operand<'a>) -> Result<()> {
    let (part, source) = (part_type(ty, parts)?, d.source(whole, ty)?);
    let destinations = all_halves(parts.iter().map(|result| d.destination(result, part)).collect::<Result<_>>()?, part);
    let bits = part.bits().min(64);
    for (index, destination) in (0..).zip(destinations) {
        let start = index * bits;
        d.emit_compute(destination, bits, &[source + start / 64], move |[half, ..]| half >> (start % 64));
    }
    Ok(())
}

pub fn all_halves(slots: Vec<Slot>, ty: Type) -> Vec<Slot> {
    slots.into_iter().flat_map(|slot| halves(slot, ty)).collect()
}

pub fn take_vector_length(d: &mut Decoder) -> usize {
    d.take_with(|name| [("v2", 2), ("v4", 4), ("v8", 8)].into_iter().find(|&(known, _)| known == name))
        .map_or(1, |(_, length)| length)
}

/// Takes the hints about caches, which change no result, and gives the operands without that of a cache policy.
pub fn take_cache_hints<'a>(d: &mut Decoder<'a, '_, '_>) -> &'a [Operand<'a>] {
    let has_policy = d.take("L2::cache_hint");
    d.take_any(&["ca", "cg", "cs", "lu", "cv", "wb", "wt"]);
    d.take_any(&["L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"]);
    d.take_any(&["L2::evict_normal", "L2::evict_first", "L2::evict_last"]);
    d.take_any(&["L2::64B", "L2::128B", "L2::256B"]);
    let operands = &d.instruction.operands;
    &operands[..operands.len().saturating_sub(has_policy.into())]
}

/// Takes the memory ordering, of which `one_way` is the form that suits the instruction.
fn take_coherence(d: &mut Decoder, one_way: &str) -> Result<Coherence> {
    d.take("mmio");
    if d.take_any(&["relaxed", one_way]).is_some() {
        d.require(SCOPES)?;
        return Ok(Coherence::Strong);
    }
    Ok(if d.take_any(&["weak", "volatile"]) == Some("volatile") { Coherence::Strong } else { Coherence::Weak })
}

pub fn load(d: &mut Decoder) -> Result<()> {
    let (space, count, ty) = (d.take_space(), take_vector_length(d), d.take_type(IN_MEMORY)?);
    let is_read_only = d.instruction.opcode == "ldu" || (space == Some(Space::Global) && d.take("nc"));
    let coherence = if is_read_only { Coherence::ReadOnly } else { take_coherence(d, "acquire")? };
    let [result, address] = take_cache_hints(d) else { invalid!("needs a result and an address") };
    let access = d.access(address, space, ty, count)?;
    let registers = d.elements(result, count, |d, element| d.fitted_destination(element, ty, Fit::OrWider))?;
    let destinations =
        registers.into_iter().flat_map(|(slot, bits)| halves(slot, ty).map(move |half| (half, mask(bits)))).collect();
    d.builder.emit(Step::Load(Box::new(Load { access, coherence, is_signed: ty.is_signed(), destinations })));
    Ok(())
}

pub fn store(d: &mut Decoder) -> Result<()> {
    let (space, count, ty) = (d.take_space(), take_vector_length(d), d.take_type(IN_MEMORY)?);
    take_coherence(d, "release")?;
    let [address, value] = take_cache_hints(d) else { invalid!("needs an address and a value") };
    let access = d.access(address, space, ty, count)?;
    let sources = all_halves(d.elements(value, count, |d, element| d.fitted_source(element, ty, Fit::OrWider))?, ty);
    d.builder.emit(Step::Store(Box::new(Store { access, sources })));
    Ok(())
}

/// An asynchronous copy completes at once, which leaves nothing to wait for.
pub fn copy(d: &mut Decoder) -> Result<()> {
    d.require(&["async"])?;
    if d.take_any(&["commit_group", "wait_group", "wait_all"]).is_some() {
        return Ok(());
    }
    let spaces = (d.take_space(), d.take_space());
    let ((Some(Space::Shared), Some(Space::Global)), [to, from, size, limit @ ..]) = (spaces, take_cache_hints(d))
    else {
        invalid!("must copy from global to shared memory");
    };
    let &Operand::Literal(Literal::Integer(size @ (4 | 8 | 16))) = size else { invalid!("copies 4, 8 or 16 bytes") };
    let read_size = match limit {
        [] => d.builder.constant(size as u64),
        [limit] => match d.register(limit) {
            Some((ignores, Type::PRED)) => d.temporary(&[ignores], move |[ignores, ..]| (1 - ignores) * size as u64),
            _ => d.source(limit, Type::U32)?,
        },
        _ => invalid!("has too many operands"),
    };
    let ty = Type::untyped(8 * size as u32);
    let (to, from) = (d.access(to, spaces.0, ty, 1)?, d.access(from, spaces.1, ty, 1)?);
    d.builder.emit(Step::Copy(Box::new(MemoryCopy { from, to, read_size })));
    Ok(())
}

fn require_space(d: &mut Decoder) -> Result<Space> {
    d.take_space().ok_or_else(|| Error::invalid("needs a state space"))
}

pub fn convert_address(d: &mut Decoder) -> Result<()> {
    let (to_space, space, ty) = (d.take("to"), require_space(d)?, d.take_type("u32 u64")?);
    if !d.builder.has_generic_addresses(space) {
        invalid!("cannot be used in a module where a kernel takes a pointer to constants");
    }
    let [destination, source] = d.operands()?;
    let (destination, source) = (d.destination(destination, ty)?, d.source_or_symbol(source, ty, Fit::Exact)?);
    let window = space.window(d.builder.address_bits());
    let added = if to_space { window.wrapping_neg() } else { window };
    d.emit_compute(destination, ty.bits(), &[source], move |[address, ..]| address.wrapping_add(added));
    Ok(())
}

pub fn test_space(d: &mut Decoder) -> Result<()> {
    let (space, bits) = (require_space(d)?, d.builder.address_bits());
    d.compute(Type::PRED, &[Type::untyped(bits)], move |[address, ..]| {
        // The manual puts the window of kernel parameters inside that of global memory.
        let found = Space::of_generic(address, bits).0;
        (found == space || (found, space) == (Space::Param, Space::Global)).into()
    })
}

pub fn cache_hint(d: &mut Decoder) -> Result<()> {
    d.modifiers.clear();
    if let ("createpolicy", Some(policy)) = (d.instruction.opcode, d.instruction.operands.first()) {
        let destination = d.destination(policy, Type::untyped(64))?;
        d.emit_compute(destination, 64, &[], |_| JUNK);
    }
    Ok(())
}

pub fn stack(d: &mut Decoder) -> Result<()> {
    let ty = d.take_type("u32 u64")?;
    let step = match (d.instruction.opcode, &d.instruction.operands[..]) {
        ("stacksave", [saved]) => Step::SaveStack(d.destination(saved, ty)?),
        ("stackrestore", [saved]) => Step::RestoreStack(d.source(saved, ty)?),
        ("alloca", [pointer, size, rest @ ..]) => {
            let align = match *rest {
                [] | [Operand::Literal(Literal::Integer(0))] => 8,
                [Operand::Literal(Literal::Integer(align @ 1..=0x80_0000))] if align.count_ones() == 1 => {
                    align.max(8) as u64
                }
                _ => invalid!("the alignment must be a literal power of two"),
            };
            Step::Allocate { destination: d.destination(pointer, ty)?, size: d.source(size, ty)?, align }
        }
        _ => invalid!("has the wrong number of operands"),
    };
    d.builder.emit(step);
    Ok(())
}
