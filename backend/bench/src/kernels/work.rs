//! One launch of a kernel, and what it must give.

use ptxrun::Launch;

/// The error allowed in a float, as a share of its size plus the mean size, since sums may cancel.
const TOLERANCE: f64 = 1e-4;

pub struct Work {
    pub launch: Launch,
    /// What the first parameter points at, before the launch.
    pub output: Vec<u8>,
    /// The other parameters.
    pub arguments: Vec<Argument>,
    pub expected: Expected,
}

pub enum Argument {
    Buffer(Vec<u8>),
    Word(u32),
}

pub enum Expected {
    Floats(Vec<f64>),
    Counts(Vec<u32>),
}

pub fn bytes_of(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_le_bytes()).collect()
}

impl Work {
    pub fn check(&self, output: &[u8]) -> Result<(), String> {
        let words = output.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        match &self.expected {
            Expected::Counts(counts) => compare(words, counts, |got, wanted| got == wanted),
            Expected::Floats(floats) => {
                let mean = floats.iter().map(|float| float.abs()).sum::<f64>() / floats.len() as f64;
                let close = |got: f64, wanted: f64| (got - wanted).abs() <= TOLERANCE * (wanted.abs() + mean);
                compare(words.map(|word| f32::from_bits(word).into()), floats, close)
            }
        }
    }
}

fn compare<T: Copy + std::fmt::Display>(
    output: impl ExactSizeIterator<Item = T>,
    expected: &[T],
    agree: impl Fn(T, T) -> bool,
) -> Result<(), String> {
    assert_eq!(output.len(), expected.len(), "the reference covers the whole output");
    match output.zip(expected).enumerate().find(|&(_, (got, &wanted))| !agree(got, wanted)) {
        Some((index, (got, wanted))) => Err(format!("element {index} is {got}, not {wanted}")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allows_rounding_and_nothing_else() {
        let expected = Expected::Floats(vec![1.0, 0.0]);
        let work = Work { launch: Launch::linear(1, 1), output: Vec::new(), arguments: Vec::new(), expected };
        assert_eq!(work.check(&bytes_of(&[1.000001, -1e-7])), Ok(()));
        assert_eq!(work.check(&bytes_of(&[1.0, f32::NAN])).unwrap_err(), "element 1 is NaN, not 0");
        assert!(work.check(&bytes_of(&[1.001, 0.0])).is_err());
    }
}
