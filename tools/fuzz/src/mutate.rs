//! Edits of whole words and lines, which get past a parser far more often than edits of bytes.

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 7 8 24 31 32 33 63 64 65 127 128 129 255 256 4096 65535 65536 2147483647 2147483648 \
    4294967295 4294967296 140737488355327 9223372036854775807 18446744073709551615 -1 -2147483648 -9223372036854775808";
const INTEGER_TYPES: &str = "i1 i2 i7 i8 i16 i24 i32 i33 i64 i65 i128 i129 i256";
const OTHER_TYPES: &str = "half bfloat float double fp128 ptr void label metadata token {} {i8,i64}";
const CONSTANTS: &str = "undef poison zeroinitializer null true 0 1 -1 0.0";

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_%@!$".contains(&byte)
}

fn pick(rng: &mut Rng, words: &str) -> String {
    let words: Vec<&str> = words.split(' ').collect();
    words[rng.usize(..words.len())].into()
}

fn replacement(rng: &mut Rng, word: &[u8], words: &[&[u8]]) -> Vec<u8> {
    let is_type = [INTEGER_TYPES, OTHER_TYPES].iter().any(|list| list.split(' ').any(|ty| ty.as_bytes() == word));
    let types = if word[0] == b'i' && rng.bool() || rng.u8(..4) == 0 { INTEGER_TYPES } else { OTHER_TYPES };
    match (word[0], rng.u8(..4)) {
        (_, 0) if is_type => format!("<{} x {}>", rng.u8(1..10), pick(rng, types)).into(),
        (_, 1) if is_type => format!("[{} x {}]", pick(rng, NUMBERS), pick(rng, types)).into(),
        _ if is_type => pick(rng, types).into(),
        (b'0'..=b'9', _) => pick(rng, NUMBERS).into(),
        (b'%', 0) => pick(rng, CONSTANTS).into(),
        (first, _) => {
            let mut others = words[rng.usize(..words.len())..].iter();
            others.find(|other| other[0] == first).unwrap_or(&word).to_vec()
        }
    }
}

fn edit_words(rng: &mut Rng, text: &[u8]) -> Option<Vec<u8>> {
    let words: Vec<&[u8]> = text.chunk_by(|&a, &b| is_in_word(a) == is_in_word(b)).collect();
    let at = rng.choice(0..words.len())?;
    let at = (at..words.len()).find(|&at| is_in_word(words[at][0]))?;
    // Changing every use of a word keeps types and names in step.
    let (new, everywhere) = (replacement(rng, words[at], &words), rng.bool());
    let is_changed = |index: usize| index == at || everywhere && words[index] == words[at];
    Some((0..words.len()).flat_map(|index| if is_changed(index) { &new } else { words[index] }).copied().collect())
}

fn edit_lines(rng: &mut Rng, text: &[u8]) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let (at, other) = (rng.choice(0..lines.len())?, rng.choice(0..lines.len())?);
    match rng.u8(..3) {
        0 => lines[at] = b"",
        1 => lines.swap(at, other),
        _ => lines.insert(at, lines[other]),
    }
    Some(lines.concat())
}

/// A mutator for libFuzzer, whose own edits it makes a third of the time.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let edited = match rng.u8(..6) {
        0..3 => edit_words(&mut rng, &data[..size]),
        3 => edit_lines(&mut rng, &data[..size]),
        _ => None,
    };
    match edited.filter(|edited| edited.len() <= max_size) {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}
