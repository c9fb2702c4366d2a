//! Moves, special registers, loads, stores and atomics.

use super::decoder::{Decoder, address, bank_and_address, compute, unknown, value};
use crate::code::Special;
use crate::error::{Result, invalid};
use crate::float::Format;
use crate::isa::update;
use crate::machine::Use;
use crate::memory::Space;
use crate::modifiers::Modifiers;
use crate::sass::code::{Action, Address, Atomic, Destination, Memory, SHARED_WINDOW_WORD, Source, Transfer};
use crate::types::{Class, Type};

pub fn mov(d: &mut Decoder) -> Result<Action> {
    if d.opcode == "BMOV" {
        d.require(&["32"])?;
        if d.take("CLEAR") {
            let (result, barrier) = (d.destination(32)?, d.operands);
            let source = d.word()?;
            d.operands = barrier;
            return compute(&[result, d.destination(32)?], &[source], |[lanes, ..]| [lanes, 0, 0]);
        }
    }
    value(d.destination(32)?, &[d.word()?], |[a, ..]| a)
}

/// The machine has one multiprocessor, and each block is a cluster.
pub fn special_register(d: &mut Decoder) -> Result<Action> {
    let bits = if d.opcode == "CS2R" && !d.take("32") { 64 } else { 32 };
    let (result, name) = (d.destination(bits)?, d.next()?);
    let (stem, axis) = name
        .split_once('.')
        .map_or((name, None), |(stem, axis)| (stem, ["X", "Y", "Z"].iter().position(|&known| known == axis)));
    let lanes = |below, own, above| Special::LaneMask { below, own, above };
    let fixed = |number| value(result, &[], move |_| number);
    let special = match (stem, axis) {
        ("SRZ" | "SR_CgaCtaId" | "SR_VIRTUALSMID", None) => return fixed(0),
        ("SR_SWINHI", None) => return fixed(SHARED_WINDOW_WORD.into()),
        ("SR_CLOCKLO" | "SR_GLOBALTIMERLO", None) => return Ok(Action::ReadClock(result)),
        ("SR_TID", Some(axis)) => Special::ThreadIndex(axis),
        ("SR_CTAID", Some(axis)) => Special::BlockIndex(axis),
        ("SR_LANEID", None) => Special::Lane,
        ("SR_EQMASK", None) => lanes(false, true, false),
        ("SR_LTMASK", None) => lanes(true, false, false),
        ("SR_LEMASK", None) => lanes(true, true, false),
        ("SR_GTMASK", None) => lanes(false, false, true),
        ("SR_GEMASK", None) => lanes(false, true, true),
        ("SR_VIRTID", None) => return value(result, &[d.pool.special(Special::Warp)], |[warp, ..]| warp << 8),
        _ => return Err(unknown(name)),
    };
    value(result, &[d.pool.special(special)], |[a, ..]| a)
}

/// The bits that an access moves, and whether a load extends their sign.
fn take_width(d: &mut Decoder) -> (u32, bool) {
    let widths = [
        ("U8", (8, false)),
        ("S8", (8, true)),
        ("U16", (16, false)),
        ("S16", (16, true)),
        ("64", (64, false)),
        ("128", (128, false)),
    ];
    d.choose(&widths).unwrap_or((32, false))
}

pub fn load_constant(d: &mut Decoder) -> Result<Action> {
    let (bits @ ..=64, is_signed) = take_width(d) else { invalid!("is too wide") };
    let (destination, text) = (d.destination(bits)?, d.next()?);
    let (bank, at) = bank_and_address(text).ok_or_else(|| unknown(text))?;
    Ok(Action::LoadConstant {
        destination,
        bank,
        address: Box::new(address(at, 32)?),
        size: (bits / 8).into(),
        is_signed,
    })
}

/// The space that the last letter of an opcode names.
fn space_of(opcode: &str) -> Option<Space> {
    match opcode {
        "LDG" | "STG" | "ATOMG" | "REDG" => Some(Space::Global),
        "LDS" | "STS" | "ATOMS" => Some(Space::Shared),
        "LDL" | "STL" => Some(Space::Local),
        _ => None,
    }
}

/// Takes an address, of 64 bits under `.E`.
fn take_address(d: &mut Decoder) -> Result<Address> {
    let bits = if d.take("E") { 64 } else { 32 };
    address(d.next()?, bits)
}

/// Takes the ordering and the hints for caches.
fn access(d: &mut Decoder, address: Address, bits: u32, usage: Use, transfer: Transfer) -> Result<Action> {
    let is_strong = d.take_any(&["STRONG", "MMIO"]).is_some();
    if is_strong {
        d.require(&["CTA", "SM", "GPU", "SYS"])?;
    }
    d.take_any(&["EF", "EL", "EU", "LU", "NA"]);
    d.take_any(&["LTC64B", "LTC128B", "LTC256B"]);
    let space = if d.opcode == "LDGSTS" { Some(Space::Shared) } else { space_of(d.opcode) };
    let is_strong = is_strong || matches!(transfer, Transfer::Atomic(_));
    Ok(Action::Memory(Box::new(Memory { space, address, size: (bits / 8).into(), usage, is_strong, transfer })))
}

pub fn load(d: &mut Decoder) -> Result<Action> {
    let ((bits, is_signed), usage) = (take_width(d), if d.take("CONSTANT") { Use::ReadAsConstant } else { Use::Read });
    let (destinations, address) = (d.destinations(bits)?, take_address(d)?);
    access(d, address, bits, usage, Transfer::Load { destinations, is_signed })
}

pub fn store(d: &mut Decoder) -> Result<Action> {
    let ((bits, _), address) = (take_width(d), take_address(d)?);
    let values = d.sources(bits)?;
    access(d, address, bits, Use::Write, Transfer::Store(values))
}

/// An asynchronous copy completes at once.
pub fn copy(d: &mut Decoder) -> Result<Action> {
    d.take("BYPASS");
    let ((bits, _), to, from) = (take_width(d), address(d.next()?, 32)?, take_address(d)?);
    let condition = d.condition()?;
    access(d, to, bits, Use::Write, Transfer::Copy { from, condition })
}

pub fn atomic(d: &mut Decoder) -> Result<Action> {
    let float = |format: Format, lanes| Type { class: Class::Float(format), lane_bits: format.bits(), lanes };
    let types = [
        ("32", Type::U32),
        ("S32", Type::S32),
        ("64", Type::scalar(Class::Unsigned, 64)),
        ("S64", Type::scalar(Class::Signed, 64)),
        ("128", Type::untyped(128)),
        ("F16x2", float(Format::F16, 2)),
        ("BF16x2", float(Format::BF16, 2)),
        ("F32", float(Format::F32, 1)),
        ("F64", float(Format::F64, 1)),
    ];
    let ty = d.choose(&types).unwrap_or(Type::U32);
    if let Some(format) = ty.format() {
        d.require(&["RN"])?;
        if format == Format::F32 {
            d.require(&["FTZ"])?;
        }
    }
    // `.POPC.INC` adds the number of lanes that name an address.
    let counts = d.take("POPC") && d.require(&["INC"]).map(|_| true)?;
    let name = if counts {
        "ADD"
    } else {
        d.require(&["ADD", "INC", "DEC", "MIN", "MAX", "AND", "OR", "XOR", "EXCH", "CAS", "CAST"])?
    };
    let gives_success = name == "CAST" && d.require(&["SPIN"]).map(|_| true)?;
    // ptxas asks for this predicate where it has other code for the other spaces.
    let is_global = Some(d.optional_predicate_destination()?).filter(|predicate| predicate.bit.is_some());
    let destinations = match d.opcode {
        "RED" | "REDG" => [Destination::NONE; 2],
        _ => d.destinations(ty.bits())?,
    };
    let address = take_address(d)?;
    let expected = name.starts_with("CAS").then(|| d.sources(ty.bits())).transpose()?;
    let operands = if counts { [Source::fixed(1), Source::ZERO] } else { d.sources(ty.bits())? };
    let update = update(&name.to_lowercase(), ty);
    let atomic = Atomic { destinations, operands, expected, update, gives_success, is_global };
    access(d, address, ty.bits(), Use::Write, Transfer::Atomic(atomic))
}

pub fn test_space(d: &mut Decoder) -> Result<Action> {
    let space = match d.require(&["G", "S", "L", "D"])? {
        "G" => Space::Global,
        "L" => Space::Local,
        // `.D` is the shared memory of the whole cluster.
        _ => Space::Shared,
    };
    let (result, unused) = (d.predicate_destination()?, d.next()?);
    if unused != "RZ" {
        return Err(unknown(unused));
    }
    Ok(Action::TestSpace(result, Box::new(take_address(d)?), space))
}
