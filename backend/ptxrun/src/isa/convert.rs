//! `cvt`.

use super::decoder::Decoder;
use super::floating::Mode;
use super::operands::Fit;
use crate::error::{Result, invalid};
use crate::float::{Format, Rounding};
use crate::modifiers::Modifiers;
use crate::types::{Class, Type, mask};

const SOURCES: &str = "u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64 f16x2 bf16x2 e4m3x2 e5m2x2 e2m3x2 e3m2x2 e2m1x2";

type Conversion = Box<dyn Fn(u64) -> u64 + Send + Sync>;

pub fn convert(d: &mut Decoder) -> Result<()> {
    if d.take("pack") {
        return pack(d);
    }
    let to = d.take_type(if d.modifiers.contains(&"tf32") { "tf32" } else { SOURCES })?;
    let from = d.take_type(SOURCES)?;
    let joins_two = to.lanes == 2 && from == Type::scalar(Class::Float(Format::F32), 32);
    if to.lanes != from.lanes && !joins_two {
        invalid!("there is no such conversion");
    }
    let lane = lane_conversion(d, to, from)?;
    let (result, sources) = if joins_two { d.operands::<3>()?.split_at(1) } else { d.operands::<2>()?.split_at(1) };
    let sources: Vec<_> =
        sources.iter().map(|source| d.source_or_symbol(source, from, Fit::OrWider)).collect::<Result<_>>()?;
    let (destination, bits) = d.fitted_destination(&result[0], to, Fit::OrWider)?;
    let (from_mask, to_mask) = (mask(from.lane_bits), mask(to.lane_bits));
    d.emit_compute(destination, bits, &sources, move |[a, b, ..]| {
        if to.lanes == 1 {
            return to.number(lane(a & from_mask)) as u64;
        }
        let (high, low) = if joins_two { (a, b) } else { (a >> from.lane_bits, a) };
        ((lane(high & from_mask) & to_mask) << to.lane_bits) | (lane(low & from_mask) & to_mask)
    });
    Ok(())
}

fn lane_conversion(d: &mut Decoder, to: Type, from: Type) -> Result<Conversion> {
    let saturates = d.take("sat");
    let flushes = [to, from].iter().any(|ty| ty.format() == Some(Format::F32)) && d.take("ftz");
    let mode = |format| Mode { flushes: flushes && format == Format::F32, ..Mode::plain(format) };
    Ok(match (to.format().map(mode), from.format().map(mode)) {
        (None, None) if saturates => Box::new(move |a| to.saturate(from.number(a))),
        (None, None) => Box::new(move |a| from.number(a) as u64),
        (None, Some(source)) => {
            let Some(rounding) = d.take_rounding("i") else { invalid!("needs an integer rounding mode") };
            let for_nan = if source.format == Format::F64 || to.bits() == 64 { 1 << (to.bits() - 1) } else { 0 };
            Box::new(move |a| match source.read(a) {
                value if value.is_nan() => for_nan,
                value => to.saturate(rounding.to_integer(value) as i128),
            })
        }
        (Some(result), None) => {
            let Some(rounding) = d.take_rounding("") else { invalid!("needs a rounding mode") };
            let result = Mode { saturates, ..result };
            Box::new(move |a| result.finish(result.format.round(from.number(a).into(), rounding)))
        }
        (Some(result), Some(source)) => between_floats(d, Mode { saturates, ..result }, source)?,
    })
}

fn between_floats(d: &mut Decoder, mut result: Mode, source: Mode) -> Result<Conversion> {
    let format = result.format;
    if format == source.format {
        let rounding = d.take_rounding("i");
        return Ok(Box::new(move |a| {
            result.write(rounding.map_or(source.read(a), |mode| mode.to_integer(source.read(a))))
        }));
    }
    let rounding = match d.take_rounding("") {
        Some(rounding) => rounding,
        None if format == Format::TF32 && d.take("rna") => Rounding::NearestAway,
        None if format.holds(source.format) || format.bits() == source.format.bits() => Rounding::NearestEven,
        None => invalid!("needs a rounding mode"),
    };
    result.rectifies = d.take("relu");
    let stays_finite = d.take("satfinite");
    if format.bits() <= 8 && !stays_finite {
        invalid!("needs .satfinite");
    }
    let padding = if format == Format::TF32 { 32 - format.bits() } else { 0 };
    Ok(Box::new(move |a| {
        let rounded = format.round(source.read(a).into(), rounding);
        result.finish(if stays_finite { format.make_finite(rounded) } else { rounded }) << padding
    }))
}

fn pack(d: &mut Decoder) -> Result<()> {
    d.require(&["sat"])?;
    let name = d.require(&["u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"])?;
    let bits = name[1..].parse().expect("each name ends in its width");
    let lane = Type::scalar(if name.starts_with('s') { Class::Signed } else { Class::Unsigned }, bits);
    let mut sources = vec![d.take_type("s32")?; 2];
    if bits < 16 {
        sources.push(d.take_type("b32")?);
    }
    let narrow = move |value| lane.saturate(Type::S32.number(value)) & mask(bits);
    d.compute(Type::U32, &sources, move |[high, low, rest, _]| (((rest << bits) | narrow(high)) << bits) | narrow(low))
}
