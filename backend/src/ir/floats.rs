//! Numbers as the bits of a float type.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};
use tdgen_rules::Type;

use crate::target::ty;

macro_rules! in_format {
    ($ty:expr, $format:ident => $bits:expr) => {
        in_format!($ty, $format => $bits; F16 Half, BF16 BFloat, F32 Single, F64 Double, F128 Quad)
    };
    ($ty:expr, $format:ident => $bits:expr; $($name:ident $semantics:ident),*) => {
        match $ty {
            $(ty::$name => {
                type $format = $semantics;
                $bits
            })*
            _ => None,
        }
    };
}

/// The nearest value. A NaN keeps the top of its payload, and stays quiet or signalling.
pub fn from_double(ty: Type, value: f64) -> Option<u128> {
    if value.is_nan() {
        let payload = u128::from(value.to_bits() << 12) << 64 >> (128 - ty.fraction_bits());
        return Some(special(ty, value.is_sign_negative(), payload.max(1)));
    }
    match ty {
        ty::F32 => return Some((value as f32).to_bits().into()),
        ty::F64 => return Some(value.to_bits().into()),
        _ => {}
    }
    let double = Double::from_bits(value.to_bits().into());
    in_format!(ty, Format => Some(FloatConvert::<Format>::convert(double, &mut false).value.to_bits()))
}

/// The nearest value to a decimal or C hexadecimal number.
pub fn from_text(ty: Type, text: &str) -> Option<u128> {
    match ty {
        ty::F32 if !text.contains('x') => text.parse().ok().map(|value: f32| value.to_bits().into()),
        ty::F64 if !text.contains('x') => text.parse().ok().map(|value: f64| value.to_bits().into()),
        _ => in_format!(ty, Format => text.parse::<Format>().ok().map(Float::to_bits)),
    }
}

/// An infinity, or with a fraction, a NaN.
pub fn special(ty: Type, is_negative: bool, fraction: u128) -> u128 {
    (u128::from(is_negative) << ty.exponent_bits() | ((1 << ty.exponent_bits()) - 1)) << ty.fraction_bits() | fraction
}
