//! Whether two runs agree. Buffers have no types, so a difference is read in each way that could excuse it.

use super::recipe::Outcome;
use crate::reference::Float;

/// Each format, with the relative error that fusing can plausibly build up in it.
const TOLERANCES: [(Float, f64); 4] =
    [(Float::Double, 1e-9), (Float::Single, 1e-4), (Float::Half, 1e-2), (Float::BFloat, 3e-2)];

/// The same bits, but for those of NaNs.
pub fn exactly(expected: &Outcome, actual: &Outcome) -> Result<(), String> {
    agree(expected, actual, |_, [expected, actual]| differ_only_in_nans(expected, actual))
}

pub fn differ_only_in_nans(expected: &[u8], actual: &[u8]) -> bool {
    TOLERANCES.iter().any(|&(format, _)| differing(format, expected, actual).all(|pair| are_same_nan(format, pair)))
}

/// Close floats. What a float decides, such as a loop's count, can differ by any amount, so a few elements may be far
/// off: about as many as between the reference's own fused and unfused results.
pub fn within_fusing(expected: &Outcome, unfused: &Outcome, actual: &Outcome) -> Result<(), String> {
    agree(expected, actual, |index, [last, actual]| {
        TOLERANCES.iter().any(|&(format, tolerance)| {
            let value = |bits: u64| format.to_f64(&bits.into());
            let mut sizes: Vec<f64> =
                differing(format, last, &expected.buffers[index][0]).map(|[bits, _]| value(bits).abs()).collect();
            sizes.sort_by(f64::total_cmp);
            // Cancellation leaves an error in proportion to the terms, which a typical result stands for.
            let typical = sizes.get(sizes.len() / 2).copied().filter(|size| size.is_finite()).unwrap_or(0.0);
            let is_close = |[a, b]: [f64; 2]| {
                (a - b).abs() <= tolerance * (a.abs().min(b.abs()) + typical) || (a.is_nan() && b.is_nan())
            };
            let far_off = |other| differing(format, last, other).filter(|pair| !is_close(pair.map(value))).count();
            let noise = far_off(&unfused.buffers[index][1]);
            far_off(actual) <= (4 * noise).min(sizes.len() / 4).max(noise) + sizes.len() / 100
        })
    })
}

fn agree(expected: &Outcome, actual: &Outcome, is_excused: impl Fn(usize, [&[u8]; 2]) -> bool) -> Result<(), String> {
    for (index, ([_, wanted], [_, got])) in expected.buffers.iter().zip(&actual.buffers).enumerate() {
        if wanted != got && !is_excused(index, [wanted, got]) {
            let mut wrong = (0..wanted.len()).filter(|&offset| wanted[offset] != got[offset]);
            let start = wrong.next().unwrap_or(0) / 16 * 16;
            let [wanted, got] = [wanted, got].map(|bytes| hex::encode(&bytes[start..start + 16]));
            return Err(format!(
                "{} bytes of buffer {index} differ; at {start} it has {got}, not {wanted}",
                wrong.count() + 1
            ));
        }
    }
    match expected.printed.lines().zip(actual.printed.lines()).find(|(wanted, got)| wanted != got) {
        Some((wanted, got)) => Err(format!("it prints {got:?}, not {wanted:?}")),
        None if expected.printed.len() != actual.printed.len() => Err("it prints a different number of lines".into()),
        None => Ok(()),
    }
}

fn differing(format: Float, a: &[u8], b: &[u8]) -> impl Iterator<Item = [u64; 2]> {
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| (number << 8) | u64::from(byte));
    let size = format.bits() as usize / 8;
    a.chunks(size).zip(b.chunks(size)).filter(|(a, b)| a != b).map(move |(a, b)| [number(a), number(b)])
}

/// Small negative integers look like NaNs, so one of the two must be the NaN that the interpreter's arithmetic gives.
fn are_same_nan(format: Float, pair: [u64; 2]) -> bool {
    pair.contains(&(u64::MAX >> (65 - format.bits()))) && pair.iter().all(|&bits| format.is_nan(&bits.into()))
}
