//! AMDGPU metadata: an input is tried as an object, as each wire format, and as a module to describe.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use tdgen_backend::Input;
use tdgen_backend::amdgpu::{self, Form, Metadata, Options, Resource};
use tdgen_fuzz::mutate_text;

fn show_and_encode(metadata: &Metadata) {
    std::hint::black_box((metadata.to_json(), metadata.to_yaml(), metadata.to_table()));
    if let Ok(bytes) = metadata.encode() {
        let decoded = Metadata::decode(metadata.form, &bytes).expect("what was encoded can be decoded");
        // The values themselves would differ on a NaN.
        assert_eq!(decoded.iter().map(Metadata::encode).collect::<Vec<_>>(), [Ok(bytes)]);
    }
}

fn describe(form: Form, bytes: &[u8]) {
    let mut options = Options::default();
    options.processor = Some(["gfx90a", "gfx700", "gfx1030", "gfx1200"][bytes.len() % 4].into());
    options.resources = Resource::parse("sgpr_count=8,vgpr_count=8,private_segment_fixed_size=0").unwrap();
    let Ok(description) = amdgpu::describe(form, &[Input { name: "input", bytes }], &options) else { return };
    std::hint::black_box(description.to_assembly());
    show_and_encode(description.metadata());
    if let Ok(object) = description.to_object() {
        assert_eq!(Metadata::from_object(&object).unwrap(), std::slice::from_ref(description.metadata()));
    }
}

fuzz_target!(|bytes: &[u8]| {
    Metadata::from_object(bytes).iter().flatten().for_each(show_and_encode);
    for form in Form::ALL {
        Metadata::decode(form, bytes).iter().flatten().for_each(show_and_encode);
        describe(form, bytes);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let is_binary = data[..size].contains(&0);
    if is_binary { fuzzer_mutate(data, size, max_size) } else { mutate_text(data, size, max_size, seed) }
});
