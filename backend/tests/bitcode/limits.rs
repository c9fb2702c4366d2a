//! The limits and refusals that only bitcode can reach, on streams that are written here.

use crate::compile;

const WIDTH: u32 = 4;

#[derive(Default)]
struct Stream(Vec<bool>);

impl Stream {
    fn fixed(&mut self, value: u64, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
    }

    fn chunked(&mut self, value: u64, width: u32) {
        let rest = value >> (width - 1);
        self.fixed(value, width - 1);
        self.0.push(rest != 0);
        if rest != 0 {
            self.chunked(rest, width);
        }
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    fn record(&mut self, code: u64, fields: &[u64]) {
        self.fixed(3, WIDTH);
        [code, fields.len() as u64].iter().chain(fields).for_each(|&field| self.chunked(field, 6));
    }

    fn abbreviation(&mut self, literals: u64, characters: u64) {
        self.fixed(2, WIDTH);
        self.chunked(literals + characters, 5);
        (0..literals).for_each(|_| self.fixed(1, 9));
        (0..characters).for_each(|_| self.fixed(4 << 1, 4));
    }

    fn block(&mut self, id: u64, outer_width: u32, fill: impl FnOnce(&mut Stream)) {
        let mut inside = Stream::default();
        fill(&mut inside);
        inside.fixed(0, WIDTH);
        inside.align();
        self.fixed(1, outer_width);
        self.chunked(id, 8);
        self.chunked(WIDTH.into(), 4);
        self.align();
        self.fixed(inside.0.len() as u64 / 32, 32);
        self.0.append(&mut inside.0);
    }
}

/// Why a module with these contents is refused, if it is.
fn refusal(fill: impl FnOnce(&mut Stream)) -> Option<String> {
    file_refusal(|file| file.block(8, 2, fill))
}

fn file_refusal(fill: impl FnOnce(&mut Stream)) -> Option<String> {
    let mut stream = Stream::default();
    stream.fixed(0xdec0_4342, 32);
    fill(&mut stream);
    let byte = |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    compile(&stream.0.chunks(8).map(byte).collect::<Vec<u8>>(), "sm_90").err().map(|error| error.message)
}

#[track_caller]
fn assert_limit(most: u64, message: &str, fill: impl Fn(&mut Stream, u64)) {
    assert_eq!(refusal(|module| fill(module, most)), None);
    let error = refusal(|module| fill(module, most + 1)).unwrap();
    assert!(error.contains(message), "{error}");
}

#[test]
fn abbreviations() {
    assert_limit(64, "an abbreviation is malformed", |module, count| module.abbreviation(0, count));
    assert_limit(16, "an abbreviation is malformed", |module, count| module.abbreviation(count, 0));
    assert_limit(64, "too many abbreviations", |module, count| {
        module.block(0, WIDTH, |information| (0..count).for_each(|_| information.abbreviation(1, 1)));
    });
}

#[test]
fn symbols_that_cannot_be_read_are_not_skipped() {
    assert!(refusal(|module| module.record(18, &[0; 4])).unwrap().starts_with("the target has no `ifunc`"));
    assert!(refusal(|module| module.record(9, &[0; 4])).unwrap().starts_with("bitcode from before LLVM 3.8"));
}

/// LLVM folds a constant shuffle before it writes it.
#[test]
fn a_shuffle_is_a_known_constant() {
    for (code, fields) in [(16, &[1, 1, 1][..]), (19, &[1, 1, 1, 1])] {
        let error = refusal(|module| {
            module.block(17, WIDTH, |types| {
                types.record(7, &[32]);
                types.record(12, &[2, 0]);
            });
            module.record(7, &[1, 2, 3, 0, 0, 0]);
            module.block(11, WIDTH, |constants| {
                constants.record(1, &[1]);
                constants.record(2, &[]);
                constants.record(code, fields);
            });
        });
        assert!(error.unwrap().contains("cannot be worked out before it is loaded"));
    }
}

#[test]
fn a_later_epoch() {
    let with_epoch = |epoch| {
        file_refusal(|file| {
            file.block(13, 2, |identification| identification.record(2, &[epoch]));
            file.block(8, 2, |_| {});
        })
    };
    assert_eq!(with_epoch(0), None);
    assert!(with_epoch(1).unwrap().starts_with("epoch 1 of the bitcode format is unknown"));
}

#[test]
fn types() {
    let after_bytes = |module: &mut Stream, code, fields: &[u64]| {
        module.block(17, WIDTH, |types| [(7, &[8][..]), (code, fields)].iter().for_each(|(c, f)| types.record(*c, f)))
    };
    assert_limit(8192, "8192 bits", |module, bits| after_bytes(module, 7, &[bits]));
    assert_limit(4096, "4096 integers", |module, lanes| after_bytes(module, 12, &[lanes, 0]));
    assert_limit(32_767, "at most 32767", |module, space| after_bytes(module, 25, &[space]));
    assert_limit(1 << 47, "2^47 bytes", |module, count| after_bytes(module, 11, &[count, 0]));
    // The outermost comes first, so each level is reached before its definition.
    assert_limit(256, "256 levels", |module, levels| {
        module.block(17, WIDTH, |types| {
            (1..=levels).for_each(|inner| types.record(11, &[1, inner]));
            types.record(7, &[8]);
        })
    });
}

/// A variable of `levels` arrays of two, whose constant at each level has the one that `part` numbers as both halves.
fn doubling(module: &mut Stream, levels: u64, part: fn(u64) -> u64) {
    module.block(17, WIDTH, |types| {
        types.record(7, &[8]);
        (0..levels).for_each(|inner| types.record(11, &[2, inner]));
    });
    module.record(7, &[levels, 2, levels + 2, 0, 0, 0]);
    module.block(11, WIDTH, |constants| {
        constants.record(1, &[0]);
        constants.record(4, &[2]);
        for level in 1..=levels {
            constants.record(1, &[level]);
            constants.record(7, &[part(level); 2]);
        }
    });
}

#[test]
fn shared_constants() {
    assert_eq!(refusal(|module| doubling(module, 10, |level| level)), None);
    let error = refusal(|module| doubling(module, 40, |level| level)).unwrap();
    assert!(error.starts_with("the bitcode is too large once the parts that it shares are copied"), "{error}");
    let error = refusal(|module| doubling(module, 1, |level| level + 1)).unwrap();
    assert!(error.starts_with("a constant holds itself, or more than 256 levels"), "{error}");
}

#[test]
fn file_size() {
    // Pages that are never touched take no memory.
    let mut large = vec![0; 512 << 20];
    large[..4].copy_from_slice(b"BC\xC0\xDE");
    assert_eq!(compile(&large, "sm_90").unwrap_err().message, "a bitcode file must be under 512 MiB (at byte 0)");
}
