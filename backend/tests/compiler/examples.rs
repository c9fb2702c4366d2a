//! The PTX of each example, and what it computes.

use std::panic::catch_unwind;
use std::path::PathBuf;

use ptxrun::{Device, Launch, Module};
use tdgen_backend::{Compilation, Rules};

use crate::{bytes, compile, examples, options, repository, snapshot, words};

fn load(name: &str) -> Module {
    Module::parse(&compile("sm_80", std::fs::read(repository().join("examples").join(name)).unwrap())).unwrap()
}

#[test]
fn the_ptx_is_as_reviewed() {
    // tools/review.sh gives the edited files, so that nothing need be built again.
    let edited =
        std::env::var_os("REVIEWED_RULES").map(|file| Rules::load(file, &[]).unwrap_or_else(|error| panic!("{error}")));
    let (rules, options) = (edited.unwrap_or_default(), options("sm_80"));
    let differs = |path: &PathBuf| {
        let ir = std::fs::read(path).unwrap();
        let ptx = Compilation::new(&options).rules(&rules).input("in.ll", &ir).to_ptx().unwrap();
        catch_unwind(|| snapshot("examples", path.file_stem().unwrap().to_str().unwrap(), &ptx)).is_err()
    };
    assert_eq!(Vec::from_iter(examples().into_iter().filter(differs)), [] as [PathBuf; 0]);
}

#[test]
fn saxpy_updates_just_its_elements() {
    let module = load("saxpy.ll");
    let mut device = Device::new(&module);
    let x = device.allocate(&bytes((0..100).map(|i| i as f32), f32::to_le_bytes)).unwrap();
    let y = device.allocate(&bytes([0.5; 101], f32::to_le_bytes)).unwrap();
    let arguments = [words([100]), 3f32.to_le_bytes().into(), device.pointer(x), device.pointer(y)];
    device.launch("saxpy", &Launch::linear(2, 64), &arguments).unwrap();
    assert_eq!(
        device.read(y, 404).unwrap(),
        bytes((0..100).map(|i| 3.0 * i as f32 + 0.5).chain([0.5]), f32::to_le_bytes)
    );
}

#[test]
fn brighten_saturates() {
    let module = load("brighten.ll");
    for (old, new) in [(100, 116), (250, 255)] {
        let mut device = Device::new(&module);
        let pixel = device.allocate(&[old]).unwrap();
        device.launch("k", &Launch::linear(1, 1), &[device.pointer(pixel)]).unwrap();
        assert_eq!(device.read(pixel, 1).unwrap(), [new]);
    }
}

#[test]
fn block_sum_adds_all_values() {
    let module = load("block-sum.ll");
    let mut device = Device::new(&module);
    let (values, total) =
        (device.allocate(&words((0..384).map(|i| i * i))).unwrap(), device.allocate(&words([7])).unwrap());
    device.launch("block_sum", &Launch::linear(3, 128), &[device.pointer(values), device.pointer(total)]).unwrap();
    assert_eq!(device.read(total, 4).unwrap(), words([7 + (0..384).map(|i| i * i).sum::<i32>()]));
}

#[test]
fn odd_types_saturate_and_carry() {
    let module = load("odd-types.ll");
    let mut device = Device::new(&module);
    let (pixels, counter) = (device.allocate(&[10, 254]).unwrap(), device.allocate(&words([-1, -1, 5, 99])).unwrap());
    device.launch("odd_types", &Launch::linear(1, 1), &[device.pointer(pixels), device.pointer(counter)]).unwrap();
    assert_eq!(device.read(pixels, 2).unwrap(), [13, 255]);
    assert_eq!(device.read(counter, 16).unwrap(), words([0, 0, 6, 99]));
}

#[test]
fn typed_pointers_clamp() {
    let module = load("typed-pointers.ll");
    let mut device = Device::new(&module);
    let values = device.allocate(&words([-9, 0, 4, 70])).unwrap();
    device.launch("clamp", &Launch::linear(1, 4), &[device.pointer(values), words([-2, 10])]).unwrap();
    assert_eq!(device.read(values, 16).unwrap(), words([-2, 0, 4, 10]));
}
