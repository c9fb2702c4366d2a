//! Branches, calls, and the instructions at which lanes and warps meet.

use super::decoder::{Decoder, compute, number, unknown, value};
use super::integer::word_type;
use crate::code::{BarrierKind, Combine, Lanes};
use crate::error::Result;
use crate::isa::{integer_operation, lanes_where, matching, shuffling};
use crate::modifiers::Modifiers;
use crate::sass::code::{
    Action, BARRIER_RESULT, Barrier, Condition, Destination, Exchange, Jump, Meeting, Place, Source, Wait, ZERO,
};
use crate::types::{Type, mask};

const ALL_LANES: Source = Source::fixed(u32::MAX as u64);

/// A byte offset in the kernel, or the name of a function there.
fn target(d: &mut Decoder) -> Result<u64> {
    let text = d.next()?;
    number(text).or_else(|| d.labels.get(text).copied()).ok_or_else(|| unknown(text))
}

pub fn branch(d: &mut Decoder) -> Result<Action> {
    let condition = match (d.take("DIV"), d.take("U")) {
        (true, _) => Condition::Diverged(d.word()?),
        (_, true) => Condition::Unanimous,
        _ => Condition::Predicate(d.condition()?),
    };
    let (index, base) = match d.opcode {
        "BRA" => (Source::ZERO, target(d)?),
        _ => (d.integer(64)?, d.next_offset.wrapping_add(if d.operands.is_empty() { 0 } else { d.literal()? })),
    };
    Ok(Action::Jump(Box::new(Jump { condition, base, index })))
}

/// The caller puts the return address in registers, so calls and returns are jumps. The kernel's text is at address 0.
pub fn call(d: &mut Decoder) -> Result<Action> {
    if d.opcode == "LEPC" {
        let (result, address) = (d.destination(64)?, target(d)?);
        return value(result, &[], move |_| address);
    }
    d.require(&[if d.opcode == "CALL" { "NOINC" } else { "NODEC" }])?;
    if d.opcode == "CALL" && d.take("ABS") {
        return Ok(Action::Serve(d.integer(64)?));
    }
    d.require(&["REL"])?;
    let condition = Condition::Predicate(d.condition()?);
    let index = if d.operands.len() == 2 { d.integer(64)? } else { Source::ZERO };
    Ok(Action::Jump(Box::new(Jump { condition, base: target(d)?, index })))
}

pub fn stop(d: &mut Decoder) -> Result<Action> {
    Ok(match d.opcode {
        "EXIT" => Action::Exit,
        "BPT" => d.require(&["TRAP", "INT"]).and_then(|_| d.literal()).map(|_| Action::Trap)?,
        "NANOSLEEP" => d.word().map(|_| Action::Yield)?,
        _ => Action::Yield,
    })
}

pub fn converge(d: &mut Decoder) -> Result<Action> {
    let wait = match d.opcode {
        // The hardware does not need the address at which the lanes meet.
        "BSSY" => return d.convergence_barrier().and_then(|barrier| target(d).map(|_| Action::Expect(barrier))),
        "BREAK" => return Ok(Action::Excuse(d.convergence_barrier()?, d.condition()?)),
        "BSYNC" => Wait::Convergence(d.convergence_barrier()?),
        _ => {
            let kind = d.choose(&[("EXCLUSIVE", Meeting::Exclusive), ("COLLECTIVE", Meeting::Collective)]);
            let mask = if d.take("ALL") { ALL_LANES } else { d.word()? };
            if kind == Some(Meeting::Collective) {
                target(d)?;
            }
            Wait::Members { mask, kind: kind.unwrap_or(Meeting::Plain) }
        }
    };
    Ok(Action::Wait(Box::new(wait)))
}

pub fn barrier(d: &mut Decoder) -> Result<Action> {
    if d.opcode == "B2R" {
        d.require(&["RESULT"])?;
        let results = [d.destination(32)?, d.optional_predicate_destination()?];
        return compute(&results, &[Source::plain(Place::uniform(BARRIER_RESULT, ZERO))], |[result, ..]| [result; 3]);
    }
    d.take("DEFER_BLOCKING");
    let kind = match d.require(&["SYNC", "ARV", "RED"])? {
        "SYNC" => BarrierKind::Sync,
        "ARV" => BarrierKind::Arrive,
        _ => match d.require(&["POPC", "AND", "OR"])? {
            "POPC" => BarrierKind::Count,
            "AND" => BarrierKind::All,
            _ => BarrierKind::Any,
        },
    };
    let id = d.word()?;
    let thread_count = (!d.operands.is_empty() && !d.is_at_predicate()).then(|| d.word()).transpose()?;
    let predicate = d.predicate_if(!matches!(kind, BarrierKind::Sync | BarrierKind::Arrive))?;
    Ok(Action::Wait(Box::new(Wait::Barrier(Barrier { kind, id, thread_count, predicate }))))
}

pub fn exchange(d: &mut Decoder) -> Result<Action> {
    let one = |source| [source, Source::ZERO, Source::ZERO];
    let (destinations, sources, combine): (_, _, Combine) = match d.opcode {
        "SHFL" => {
            let direction = d.require(&["UP", "DOWN", "BFLY", "IDX"])?.to_lowercase();
            let (is_in_range, result) = (d.predicate_destination()?, d.destination(32)?);
            ([result, is_in_range], [d.word()?, d.word()?, d.word()?], shuffling(&direction))
        }
        "MATCH" => {
            let (needs_all, bits) = (d.require(&["ANY", "ALL"])? == "ALL", if d.take("U64") { 64 } else { 32 });
            let (all_match, result) = (d.optional_predicate_destination()?, d.destination(32)?);
            ([result, all_match], one(d.integer(bits)?), matching(needs_all))
        }
        // Takes the first lane's value. The predicate is for lanes that have another.
        "R2UR" => {
            let (differs, result) = (d.optional_predicate_destination()?, d.destination(32)?);
            let combine = |lane: usize, lanes: &Lanes| {
                let first = lanes.iter().flatten().next();
                [first.map_or(0, |&[value, ..]| value), (lanes[lane].as_ref() != first).into()]
            };
            ([result, differs], one(d.word()?), Box::new(combine))
        }
        "ELECT" => {
            let (is_leader, leader) = (d.predicate_destination()?, d.destination(32)?);
            let combine = |lane, lanes: &Lanes| {
                let leader = lanes_where(lanes, |stands| stands != 0).trailing_zeros();
                [leader.into(), (lane == leader as usize).into()]
            };
            ([leader, is_leader], one(d.predicate()?), Box::new(combine))
        }
        "REDUX" => {
            let names = [("SUM", "add"), ("MIN", "min"), ("MAX", "max"), ("OR", "or"), ("XOR", "xor")];
            let operation = integer_operation(d.choose(&names).unwrap_or("and"));
            let ty = if d.modifiers.is_empty() { Type::U32 } else { word_type(d) };
            let combine = move |_, lanes: &Lanes| {
                let values = lanes.iter().flatten().map(|&[value, ..]| value);
                [values.reduce(|a, b| operation(ty, a, b) & mask(32)).unwrap_or(0), 0]
            };
            ([d.destination(32)?, Destination::NONE], one(d.word()?), Box::new(combine))
        }
        _ => {
            let tally: fn(u64, u64) -> bool = match d.require(&["ALL", "ANY", "EQ"])? {
                "ALL" => |_, against| against == 0,
                "ANY" => |in_favor, _| in_favor != 0,
                _ => |in_favor, against| in_favor == 0 || against == 0,
            };
            let combine = move |_, lanes: &Lanes| {
                let in_favor = lanes_where(lanes, |vote| vote != 0);
                [in_favor, tally(in_favor, lanes_where(lanes, |vote| vote == 0)).into()]
            };
            let ballot = if d.is_at_predicate() { Destination::NONE } else { d.destination(32)? };
            ([ballot, d.predicate_destination()?], one(d.predicate()?), Box::new(combine))
        }
    };
    Ok(Action::Exchange(Box::new(Exchange { destinations, sources, combine })))
}
