//! What a buffer holds before a launch.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::reference::Float;

pub const BUFFER_SIZE: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Contents {
    Zeros,
    Bytes,
    /// Random numbers of `size` bytes.
    Below {
        limit: u64,
        size: usize,
    },
    /// The multiples of `step` in order.
    Ascending {
        step: u64,
        size: usize,
    },
    Repeated {
        value: u64,
        size: usize,
    },
    Floats {
        format: Float,
        are_positive: bool,
    },
    /// Lines of decimal numbers.
    Text,
    /// The buffer at this position among those of the launch before.
    Inherited(usize),
}

impl Contents {
    pub fn random(rng: &mut Rng) -> Contents {
        let size = [1, 4, 4, 4, 8, 8][rng.usize(..6)];
        match rng.u32(..16) {
            0..2 => Contents::Zeros,
            2 => Contents::Bytes,
            3..6 => Contents::Below { limit: 1 << rng.u32(1..9), size },
            6..8 => Contents::Ascending { step: 1 << rng.u32(..11), size },
            8 => Contents::Repeated { value: rng.u64(1..4) << if rng.bool() { 0 } else { 8 * size - 2 }, size },
            9 => Contents::Text,
            kind => {
                let formats = [Float::Half, Float::BFloat, Float::Double, Float::Double];
                Contents::Floats {
                    format: formats.get(kind as usize - 10).copied().unwrap_or(Float::Single),
                    are_positive: rng.bool(),
                }
            }
        }
    }

    pub fn bytes(self, length: usize, seed: u64) -> Vec<u8> {
        let mut rng = Rng::with_seed(seed);
        let size = match self {
            Contents::Below { size, .. } | Contents::Ascending { size, .. } | Contents::Repeated { size, .. } => size,
            Contents::Floats { format, .. } => format.bits() as usize / 8,
            Contents::Text => 1,
            _ => 8,
        };
        // The bit patterns of the floats from 1/8 to 2 form a range.
        let [least, greatest] = [0.125, 2.0].map(|value| match self {
            Contents::Floats { format, .. } => format.nearest(value).try_into().unwrap_or(0u64),
            _ => 0,
        });
        let mut bytes = vec![0; length];
        for (index, element) in (0..).zip(bytes.chunks_mut(size)) {
            let value = match self {
                Contents::Zeros | Contents::Inherited(_) => break,
                Contents::Bytes => rng.u64(..),
                Contents::Below { limit, .. } => rng.u64(..limit),
                Contents::Ascending { step, .. } => index * step,
                Contents::Repeated { value, .. } => value,
                Contents::Floats { are_positive, .. } => {
                    rng.u64(least..greatest) | (u64::from(!are_positive && rng.bool()) << (8 * size - 1))
                }
                Contents::Text => b"01234567890123456789,,,.-\n"[rng.usize(..26)].into(),
            };
            element.copy_from_slice(&value.to_le_bytes()[..element.len()]);
        }
        bytes
    }
}
