//! Each kernel's input, and its result as the host computes it in double precision.
//!
//! Large sizes are for a GPU. Small ones are for the interpreter, and are ragged where the kernel allows it.

use std::iter::repeat_with;

use fastrand::Rng;
use ptxrun::Launch;
use rayon::prelude::*;

use super::work::Argument::{self, Buffer, Word};
use super::work::{Expected, Work, bytes_of};

/// A kernel's name, and its work at the large size or the small.
type Workload = (&'static str, fn(large: bool) -> Work);

pub const ALL: [Workload; 7] = [
    ("saxpy", saxpy),
    ("reduction", reduction),
    ("matmul", matmul),
    ("stencil", stencil),
    ("softmax", softmax),
    ("histogram", histogram),
    ("nbody", nbody),
];

/// As in `kernels/prelude.h`.
const BLOCK: usize = 256;

fn random(seed: u64, count: usize, low: f32, high: f32) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    repeat_with(|| low + (high - low) * rng.f32()).take(count).collect()
}

fn linear(blocks: usize) -> Launch {
    Launch::linear(blocks as u32, BLOCK as u32)
}

fn square(blocks: usize) -> Launch {
    Launch { grid: [blocks as u32, blocks as u32, 1], block: [16, 16, 1], ..linear(1) }
}

/// The output starts as NaNs, so that an element which is never written is wrong.
fn giving_floats(launch: Launch, arguments: Vec<Argument>, expected: Vec<f64>) -> Work {
    Work { launch, output: vec![0xff; 4 * expected.len()], arguments, expected: Expected::Floats(expected) }
}

fn saxpy(large: bool) -> Work {
    let (count, scale) = (if large { 1 << 25 } else { 1000 }, 2.5f32);
    let (x, y) = (random(1, count, -1.0, 1.0), random(2, count, -1.0, 1.0));
    let expected = x.iter().zip(&y).map(|(&x, &y)| f64::from(scale) * f64::from(x) + f64::from(y)).collect();
    let arguments = vec![Buffer(bytes_of(&x)), Word(count as u32), Word(scale.to_bits())];
    Work { output: bytes_of(&y), ..giving_floats(linear(count.div_ceil(BLOCK)), arguments, expected) }
}

fn reduction(large: bool) -> Work {
    let (count, blocks) = if large { (1 << 26, 2048) } else { (5000, 3) };
    let values = random(3, count, -1.0, 1.0);
    let mut sums = vec![0.0; blocks];
    values.iter().enumerate().for_each(|(index, &value)| sums[index / BLOCK % blocks] += f64::from(value));
    giving_floats(linear(blocks), vec![Buffer(bytes_of(&values)), Word(count as u32)], sums)
}

fn matmul(large: bool) -> Work {
    let size = if large { 2048 } else { 128 };
    let (left, right) = (random(4, size * size, -1.0, 1.0), random(5, size * size, -1.0, 1.0));
    let mut product = vec![0.0; size * size];
    product.par_chunks_mut(size).zip(left.par_chunks(size)).for_each(|(sums, factors)| {
        for (&factor, row) in factors.iter().zip(right.chunks(size)) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(factor) * f64::from(value));
        }
    });
    let arguments = vec![Buffer(bytes_of(&left)), Buffer(bytes_of(&right)), Word(size as u32)];
    giving_floats(square(size / 64), arguments, product)
}

fn stencil(large: bool) -> Work {
    let (side, rate) = (if large { 6000 } else { 50 }, 0.2f32);
    let heat = random(6, side * side, 0.0, 100.0);
    let next = |at: usize| {
        let value = f64::from(heat[at]);
        if [at % side, at / side].iter().any(|&place| place == 0 || place == side - 1) {
            return value;
        }
        let flow: f64 = [at - 1, at + 1, at - side, at + side].map(|near| f64::from(heat[near]) - value).iter().sum();
        value + f64::from(rate) * flow
    };
    let arguments = vec![Buffer(bytes_of(&heat)), Word(side as u32), Word(rate.to_bits())];
    giving_floats(square(side.div_ceil(16)), arguments, (0..side * side).map(next).collect())
}

fn softmax(large: bool) -> Work {
    let (rows, width) = if large { (8192, 4096) } else { (3, 700) };
    // These overflow a float's exponential unless the row's maximum is taken off first.
    let scores = random(7, rows * width, 96.0, 100.0);
    let shares = scores.par_chunks(width).flat_map_iter(|row| {
        let weights = row.iter().map(|&score| f64::from(score).exp());
        let sum: f64 = weights.clone().sum();
        weights.map(move |weight| weight / sum)
    });
    giving_floats(linear(rows), vec![Buffer(bytes_of(&scores)), Word(width as u32)], shares.collect())
}

fn histogram(large: bool) -> Work {
    let (words, blocks) = if large { (1 << 25, 2048) } else { (3000, 3) };
    let (mut bytes, mut counts) = (vec![0; 4 * words], vec![0; 256]);
    Rng::with_seed(8).fill(&mut bytes);
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    Work {
        launch: linear(blocks),
        output: vec![0; 4 * counts.len()],
        arguments: vec![Buffer(bytes), Word(words as u32)],
        expected: Expected::Counts(counts),
    }
}

fn nbody(large: bool) -> Work {
    let (count, softening) = (if large { 1 << 16 } else { 2 * BLOCK }, 0.01f32);
    let numbers = random(9, 4 * count, 0.0, 1.0);
    let bodies: Vec<[f64; 4]> = numbers.as_chunks().0.iter().map(|body| body.map(f64::from)).collect();
    let pulls = bodies.par_iter().flat_map_iter(|body| {
        bodies.iter().fold([0.0; 4], |pull, other| {
            let (x, y, z) = (other[0] - body[0], other[1] - body[1], other[2] - body[2]);
            let square = x * x + y * y + z * z + f64::from(softening);
            let strength = other[3] / (square * square.sqrt());
            [pull[0] + x * strength, pull[1] + y * strength, pull[2] + z * strength, 0.0]
        })
    });
    let arguments = vec![Buffer(bytes_of(&numbers)), Word(count as u32), Word(softening.to_bits())];
    giving_floats(linear(count / BLOCK), arguments, pulls.collect())
}
