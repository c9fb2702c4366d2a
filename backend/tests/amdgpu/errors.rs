//! What bad modules, options and bytes give.

use tdgen_backend::amdgpu::{Form, Metadata, Resource};

use crate::{OPENCL, describe, describe_with, options, snapshot};

fn outcome(form: Form, ir: &str) -> String {
    match describe_with(form, ir, &options("gfx90a")) {
        Ok(description) => description.warnings.first().expect("it is not taken in silence").to_string(),
        Err(error) => error.to_string(),
    }
}

fn kernel(rest: &str, nodes: &str) -> String {
    format!("define amdgpu_kernel void @k(i8 %a, i8 %b) {rest} {{\n  ret void\n}}\n{nodes}\n")
}

#[test]
fn malformed_metadata() {
    let types = r#"!0 = !{!"char", !"char"}"#;
    let with_types =
        |name: &str, node: &str| kernel(&format!("!kernel_arg_type !0 !{name} !1"), &format!("{types}\n{node}"));
    let modules = [
        kernel("!kernel_arg_type !0", r#"!0 = !{!"char"}"#),
        kernel("!kernel_arg_type !0", r#"!0 = !{!"char", i32 1}"#),
        kernel("!kernel_arg_type !0", r#"!0 = !DIFile(filename: "a", directory: "b")"#),
        kernel("!kernel_arg_type !0", ""),
        with_types("kernel_arg_addr_space", r#"!1 = !{i32 0, !"global"}"#),
        with_types("reqd_work_group_size", "!1 = !{i32 1, i32 2}"),
        with_types("work_group_size_hint", "!1 = !{i32 1, float 2.0, i32 3}"),
        with_types("work_group_size_hint", "!1 = !{i64 1, i64 4294967296, i64 3}"),
        with_types("vec_type_hint", "!1 = !{i32 poison}"),
        "!llvm.printf.fmts = !{!0}\n!0 = !{i32 1}".into(),
        kernel("", "!opencl.ocl.version = !{!0}\n!0 = !{i32 2}"),
        kernel("", "!opencl.ocl.version = !{!0}\n!0 = !{i32 2, null}"),
        "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 300}".into(),
    ];
    for (form, name) in [(Form::Hsa, "malformed_for_hsa"), (Form::Runtime, "malformed_for_stream")] {
        snapshot(name, &modules.each_ref().map(|ir| outcome(form, ir)).join("\n"));
    }
}

#[test]
fn kernels_that_cannot_be_described() {
    let outcomes = [
        outcome(Form::Hsa, &kernel(r#""amdgpu-flat-work-group-size"="64""#, "")),
        outcome(Form::Hsa, &kernel(r#""target-cpu"="sm_80""#, "")),
        outcome(Form::Hsa, r#"define amdgpu_kernel void @"\FF"() { ret void }"#),
        outcome(Form::Hsa, "define amdgpu_kernel void @0() { ret void }"),
        outcome(Form::Hsa, "define amdgpu_kernel void @k([4294967296 x i8] %a) { ret void }"),
        outcome(Form::Hsa, "%t = type opaque\ndefine amdgpu_kernel void @k(ptr byref(%t) %a) { ret void }"),
        outcome(Form::Hsa, r#"target triple = "nvptx64-nvidia-cuda""#),
        outcome(Form::Runtime, &kernel("!kernel_arg_type !0 !kernel_arg_access_qual !0", r#"!0 = !{!"a", !"b"}"#)),
    ];
    snapshot("bad_kernels", &outcomes.join("\n"));
}

#[test]
fn bad_options() {
    let with = |processor, version, resources| {
        let mut options = options(processor);
        options.code_object_version = Some(version);
        options.resources = Resource::parse(resources)?;
        describe_with(Form::Hsa, OPENCL, &options)?.to_object()
    };
    let outcomes = [
        with("gfx90", 5, "sgpr_count=1"),
        with("gfx90a:xnack", 5, "sgpr_count=1"),
        with("gfx9-generic", 5, "sgpr_count=1"),
        with("gfx90a", 3, "sgpr_count=1"),
        with("gfx90a", 5, "sgpr_count"),
        with("gfx90a", 5, "sgpr_count=-1"),
        with("gfx90a", 5, "uses_dynamic_stack=2"),
        with("gfx90a", 5, "wavefront_size=32"),
        with("gfx90a", 5, "buffer:sgpr_count=1"),
        with("gfx90a", 5, "buffers:sgpr_count=1"),
    ];
    snapshot("bad_options", &outcomes.map(|outcome| outcome.unwrap_err().to_string()).join("\n"));
}

#[test]
fn corrupt_data() {
    let deep = [&[0x81, 0xc0][..], &[0x91; 100_000]].concat();
    let inputs: [(Form, &[u8]); 11] = [
        (Form::Runtime, &[1, 0]),
        (Form::Runtime, &[1, 0, 1, 99]),
        (Form::Runtime, &[1, 0, 1, 4, 6, 255, 255, 255, 255, b'k']),
        (Form::Runtime, &[4, 7, 17]),
        (Form::Runtime, &[4, 24]),
        (Form::Runtime, &[2, 0, 0, 2, 0]),
        (Form::Hsa, &[0xdf, 255, 255, 255, 255]),
        (Form::Hsa, &[0x81, 0xc1]),
        (Form::Hsa, &[0x80, 0]),
        (Form::Hsa, &[1]),
        (Form::Hsa, &deep),
    ];
    let errors = inputs.map(|(form, bytes)| Metadata::decode(form, bytes).unwrap_err().to_string());
    snapshot("corrupt_data", &errors.join("\n"));
}

#[test]
fn metadata_can_have_256_levels() {
    let nested = |levels: usize| [&[0x81, 0xc0][..], &vec![0x91; levels - 1], &[0]].concat();
    let deepest = Metadata::decode(Form::Hsa, &nested(256)).unwrap();
    assert_eq!(deepest[0].encode().unwrap(), nested(256));
    assert!(Metadata::decode(Form::Hsa, &nested(257)).unwrap_err().message.contains("256 levels"));
}

#[test]
fn an_offset_counts_from_the_start_of_the_file() {
    for (form, invalid) in [(Form::Hsa, 0xc1), (Form::Runtime, 99)] {
        let description = describe(form, OPENCL);
        let (mut object, encoded) = (description.to_object().unwrap(), description.metadata().encode().unwrap());
        let start = object.windows(encoded.len()).position(|window| window == encoded).unwrap();
        object[start] = invalid;
        assert_eq!(Metadata::from_object(&object).unwrap_err().offset, start);
    }
}

#[test]
fn every_truncated_object_is_refused() {
    for object in Form::ALL.map(|form| describe(form, OPENCL).to_object().unwrap()) {
        assert!((0..object.len()).all(|length| Metadata::from_object(&object[..length]).is_err()));
    }
}
