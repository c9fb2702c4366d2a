//! Atomics, barriers and the instructions that a warp executes together.

use super::decoder::{Decoder, padded};
use super::floating::{Mode, pick};
use super::movement::{SCOPES, all_halves, take_cache_hints, take_vector_length};
use crate::code::{Atomic, Barrier, BarrierKind, Collective, Combine, Lanes, SINK, Step, Update, ZERO};
use crate::error::{Result, invalid};
use crate::float::Format;
use crate::memory::{JUNK, Space};
use crate::modifiers::Modifiers;
use crate::syntax::Operand;
use crate::types::{Type, mask};

pub fn atomic<'a>(d: &mut Decoder<'a, '_, '_>) -> Result<()> {
    let returns = d.instruction.opcode == "atom";
    d.take_any(if returns { &["relaxed", "acquire", "release", "acq_rel"] } else { &["relaxed", "release"] });
    d.take_any(SCOPES);
    let (space, count) = (d.take_space(), take_vector_length(d));
    let operations = ["add", "inc", "dec", "min", "max", "and", "or", "xor", "exch", "cas"];
    let operation = d.require(&operations[..if returns { 10 } else { 8 }])?;
    let ty = d.take_type(match operation {
        "add" if count > 1 => "f16 f16x2 bf16 bf16x2 f32",
        "min" | "max" if count > 1 => "f16 f16x2 bf16 bf16x2",
        "add" => "u32 s32 u64 f16 f16x2 bf16 bf16x2 f32 f64",
        "min" | "max" => "u32 s32 u64 s64",
        "inc" | "dec" => "u32",
        "exch" => "b32 b64 b128",
        "cas" => "b16 b32 b64 b128",
        _ => "b32 b64",
    })?;
    if ty.format().is_some() && ty.lane_bits == 16 {
        d.require(&["noftz"])?;
    }
    let operands = take_cache_hints(d);
    let (result, operands) = operands.split_at(usize::from(returns).min(operands.len()));
    let (address, expected, value) = match (operands, operation == "cas") {
        ([address, expected, value], true) => (address, Some(expected), value),
        ([address, value], false) => (address, None, value),
        _ => invalid!("has the wrong number of operands"),
    };
    let mut sources = |operand: &Operand<'a>| {
        d.elements(operand, count, |d, element| d.source(element, ty)).map(|slots| all_halves(slots, ty))
    };
    let (operands, expected) = (sources(value)?, expected.map_or(Ok(Vec::new()), sources)?);
    let destinations = match result {
        [] | [Operand::Name("_")] => vec![SINK; operands.len()],
        [result, ..] => all_halves(d.elements(result, count, |d, element| d.destination(element, ty))?, ty),
    };
    let (access, update) = (d.access(address, space, ty, count)?, update(operation, ty));
    d.builder.emit(Step::Atomic(Box::new(Atomic { access, destinations, operands, expected, update })));
    Ok(())
}

pub fn update(operation: &str, ty: Type) -> Update {
    if let Some(format) = ty.format() {
        let (adds, is_max) = (operation == "add", operation == "max");
        return Box::new(move |old, value, space| {
            let mode = Mode { flushes: format == Format::F32 && space == Space::Global, ..Mode::plain(format) };
            ty.each_lane([old, value, 0, 0], |[a, b, ..]| {
                let (a, b) = (mode.read(a), mode.read(b));
                mode.write(if adds { a + b } else { pick(a, b, is_max, false) })
            })
        });
    }
    let operation = integer_operation(operation);
    Box::new(move |old, value, _| operation(ty, old, value))
}

pub fn integer_operation(name: &str) -> fn(Type, u64, u64) -> u64 {
    match name {
        "add" => |_, a, b| a.wrapping_add(b),
        "inc" => |_, a, limit| if a >= limit { 0 } else { a + 1 },
        "dec" => |_, a, limit| if a == 0 || a > limit { limit } else { a - 1 },
        "min" => |ty, a, b| ty.number(a).min(ty.number(b)) as u64,
        "max" => |ty, a, b| ty.number(a).max(ty.number(b)) as u64,
        "and" => |_, a, b| a & b,
        "or" => |_, a, b| a | b,
        "xor" => |_, a, b| a ^ b,
        _ => |_, _, replacement| replacement,
    }
}

/// Memory is sequentially consistent here, so a fence has nothing to do.
pub fn fence(d: &mut Decoder) -> Result<()> {
    if d.take("proxy") {
        d.modifiers.clear();
    } else if d.instruction.opcode == "membar" {
        d.require(&["cta", "gl", "sys"])?;
    } else {
        d.take_any(&["sc", "acq_rel", "acquire", "release"]);
        d.require(SCOPES)?;
    }
    Ok(())
}

pub fn sleep(d: &mut Decoder) -> Result<()> {
    let ([duration], ty) = (d.operands()?, d.take_type("u32")?);
    d.source(duration, ty)?;
    d.builder.emit(Step::Yield);
    Ok(())
}

pub fn barrier(d: &mut Decoder) -> Result<()> {
    if d.take("warp") {
        d.require(&["sync"])?;
        let [members] = d.operands()?;
        let members = Some(d.source(members, Type::B32)?);
        let (mnemonic, combine) = (d.mnemonic(), Box::new(|_, _: &Lanes| [0; 2]));
        let collective = Collective { mnemonic, members, sources: [ZERO; 3], destinations: [SINK; 2], combine };
        d.builder.emit(Step::Collective(Box::new(collective)));
        return Ok(());
    }
    d.take("cta");
    let is_aligned = d.instruction.opcode == "bar" || d.take("aligned");
    let kind = match d.require(&["sync", "arrive", "red"])? {
        "sync" => BarrierKind::Sync,
        "arrive" => BarrierKind::Arrive,
        _ => match d.require(&["popc", "and", "or"])? {
            "popc" => BarrierKind::Count,
            "and" => BarrierKind::All,
            _ => BarrierKind::Any,
        },
    };
    let (destination, operands, predicate) = match (kind, &d.instruction.operands[..]) {
        (BarrierKind::Sync | BarrierKind::Arrive, operands) => (SINK, operands, ZERO),
        (_, [result, operands @ .., predicate]) => {
            let ty = d.take_type(if kind == BarrierKind::Count { "u32" } else { "pred" })?;
            (d.destination(result, ty)?, operands, d.source(predicate, Type::PRED)?)
        }
        _ => invalid!("needs a result and a predicate"),
    };
    let (id, thread_count) = match operands {
        [id] if kind != BarrierKind::Arrive => (d.source(id, Type::U32)?, None),
        [id, count] => (d.source(id, Type::U32)?, Some(d.source(count, Type::U32)?)),
        _ => invalid!("has the wrong number of operands"),
    };
    d.builder.emit(Step::Barrier(Box::new(Barrier { kind, is_aligned, id, thread_count, predicate, destination })));
    Ok(())
}

/// Emits `d[|p], sources...`, which `.sync` follows with the mask of the lanes that take part.
fn collective(d: &mut Decoder, result: Type, sources: &[Type], combine: Combine) -> Result<()> {
    let has_mask = d.take("sync");
    let (destinations, mut sources) = d.result_and_sources(&[sources, &[Type::B32][..has_mask.into()]].concat())?;
    let members = if has_mask { sources.pop() } else { None };
    let (mnemonic, destinations) = (d.mnemonic(), d.destination_pair(destinations, result)?);
    d.builder.emit(Step::Collective(Box::new(Collective {
        mnemonic,
        members,
        sources: padded(&sources),
        destinations,
        combine,
    })));
    Ok(())
}

/// The mask of the lanes that take part and whose first operand passes a test.
pub fn lanes_where(lanes: &Lanes, test: impl Fn(u64) -> bool) -> u64 {
    lanes.iter().rfold(0, |found, lane| (found << 1) | u64::from(lane.is_some_and(|[value, ..]| test(value))))
}

pub fn shuffle(d: &mut Decoder) -> Result<()> {
    let (direction, ty) = (d.require(&["up", "down", "bfly", "idx"])?, d.take_type("b32")?);
    collective(d, ty, &[ty; 3], shuffling(direction))
}

pub fn shuffling(direction: &str) -> Combine {
    // From a lane, the operand that picks the source, and the bits that number the segment.
    type Source = fn(i64, i64, i64) -> i64;
    let source_of: Source = match direction {
        "up" => |lane, distance, _| lane - distance,
        "down" => |lane, distance, _| lane + distance,
        "bfly" => |lane, flipped, _| lane ^ flipped,
        _ => |lane, index, segment| (lane & segment) | (index & !segment),
    };
    let is_up = direction == "up";
    Box::new(move |lane: usize, lanes: &Lanes| {
        let [own, selector, control] = lanes[lane].unwrap_or_default();
        let [selector, clamp, segment] = [selector, control, control >> 8].map(|field| (field % 32) as i64);
        let (source, bound) = (source_of(lane as i64, selector, segment), (lane as i64 & segment) | (clamp & !segment));
        match if is_up { source >= bound } else { source <= bound } {
            true => [lanes[source as usize].map_or(JUNK & mask(32), |[value, ..]| value), 1],
            false => [own, 0],
        }
    })
}

pub fn vote(d: &mut Decoder) -> Result<()> {
    let mode = d.require(&["all", "any", "uni", "ballot"])?;
    let tally: fn(u64, u64) -> u64 = match mode {
        "all" => |_, against| (against == 0).into(),
        "any" => |in_favor, _| (in_favor != 0).into(),
        "uni" => |in_favor, against| (in_favor == 0 || against == 0).into(),
        _ => |in_favor, _| in_favor,
    };
    let ty = d.take_type(if mode == "ballot" { "b32" } else { "pred" })?;
    let combine =
        move |_, lanes: &Lanes| [tally(lanes_where(lanes, |vote| vote != 0), lanes_where(lanes, |vote| vote == 0)), 0];
    collective(d, ty, &[Type::PRED], Box::new(combine))
}

pub fn match_lanes(d: &mut Decoder) -> Result<()> {
    let (needs_all, ty) = (d.require(&["any", "all"])? == "all", d.take_type("b32 b64")?);
    collective(d, Type::B32, &[ty], matching(needs_all))
}

pub fn matching(needs_all: bool) -> Combine {
    Box::new(move |lane: usize, lanes: &Lanes| {
        let [own, ..] = lanes[lane].unwrap_or_default();
        if needs_all && lanes_where(lanes, |value| value != own) != 0 {
            return [0, 0];
        }
        [lanes_where(lanes, |value| value == own), 1]
    })
}

pub fn reduce(d: &mut Decoder) -> Result<()> {
    let name = d.require(&["add", "min", "max", "and", "or", "xor"])?;
    let ty = d.take_type(match name {
        "add" => "u32 s32",
        "min" | "max" => "u32 s32 f32",
        _ => "b32",
    })?;
    let is_float = ty.format().is_some();
    let (is_max, keeps_nan) = (name == "max", is_float && d.take("NaN"));
    let kept_bits = mask(if is_float && d.take("abs") { 31 } else { 32 });
    let operation = integer_operation(name);
    let merge = move |a, b| match ty.format() {
        Some(format) => format.encode(pick(format.decode(a), format.decode(b), is_max, keeps_nan)),
        None => operation(ty, a, b) & kept_bits,
    };
    let combine = move |_, lanes: &Lanes| {
        [lanes.iter().flatten().map(|[value, ..]| value & kept_bits).reduce(merge).unwrap_or(0), 0]
    };
    collective(d, ty, &[ty], Box::new(combine))
}

pub fn membership(d: &mut Decoder) -> Result<()> {
    if d.instruction.opcode == "activemask" {
        let ty = d.take_type("b32")?;
        return collective(d, ty, &[], Box::new(|_, lanes| [lanes_where(lanes, |_| true), 0]));
    }
    let elect = |lane, lanes: &Lanes| {
        let leader = lanes_where(lanes, |_| true).trailing_zeros();
        [leader.into(), (lane == leader as usize).into()]
    };
    collective(d, Type::B32, &[], Box::new(elect))
}
