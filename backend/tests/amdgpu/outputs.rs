//! What valid modules give.

use saphyr::{LoadableYamlNode, Yaml};
use tdgen_backend::amdgpu::{Form, Metadata, Resource, Value};

use crate::{OPENCL, describe, describe_with, kernels, options, snapshot};

const NAMES: &str = include_str!("cases/names.ll");
const TYPED_POINTERS: &str = include_str!("cases/typed_pointers.ll");

fn numbers(maps: &[Value], key: &str) -> Vec<u64> {
    maps.iter().map(|map| map.get(key).unwrap().as_unsigned().unwrap()).collect()
}

#[test]
fn hsa_block() {
    let mut options = options("gfx90a:xnack-");
    options.code_object_version = Some(4);
    snapshot("hsa_block", &describe_with(Form::Hsa, OPENCL, &options).unwrap().to_assembly());
}

#[test]
fn hsa_hidden_arguments() {
    snapshot("hsa_table", &describe_with(Form::Hsa, OPENCL, &options("fiji")).unwrap().metadata().to_table());
}

#[test]
fn stream() {
    let description = describe(Form::Runtime, OPENCL);
    snapshot("stream_yaml", &description.metadata().to_yaml());
    snapshot("stream_table", &description.metadata().to_table());
}

#[test]
fn stream_of_old_ir() {
    let description = describe(Form::Runtime, TYPED_POINTERS);
    snapshot("old_stream_directives", &description.to_assembly());
    snapshot("old_stream_json", &description.metadata().to_json());
}

#[test]
fn group_memory() {
    let description = describe(Form::Hsa, include_str!("cases/group_memory.ll"));
    assert_eq!(numbers(kernels(&description), ".group_segment_fixed_size"), [20, 24, 8, 64, 8]);
    assert_eq!(description.metadata().to_table().matches("hidden_dynamic_lds_size").count(), 1);
}

#[test]
fn group_memory_that_is_reached_in_unusual_ways() {
    let description = describe(Form::Hsa, include_str!("cases/group_corners.ll"));
    assert_eq!(numbers(kernels(&description), ".group_segment_fixed_size"), [12, 2, 0, 1, 20]);
}

#[test]
fn buffer_pointers_lie_where_llc_puts_them() {
    let description = describe(Form::Hsa, include_str!("cases/buffers.ll"));
    let [fat, others] = [0, 1].map(|index| kernels(&description)[index].get(".args").unwrap().items());
    assert_eq!(numbers(fat, ".offset"), [0, 16, 48, 64, 128, 224]);
    assert_eq!(numbers(fat, ".size"), [1, 32, 1, 64, 80, 32]);
    assert_eq!((fat[1].get(".value_kind"), fat[1].get(".actual_access")), (Some(&"by_value".into()), None));
    assert_eq!(numbers(others, ".offset"), [0, 32, 64, 96, 128, 192, 200]);
    assert_eq!(numbers(others, ".size"), [1, 32, 1, 32, 64, 4, 8]);
}

#[test]
fn names_come_back_unchanged() {
    let description = describe(Form::Hsa, NAMES);
    snapshot("names", &description.to_assembly());
    let (text, kernel) = (description.metadata().to_yaml(), &kernels(&description)[0]);
    let read = &Yaml::load_from_str(&text).unwrap()[0]["amdhsa.kernels"][0];
    assert_eq!(read[".name"].as_str(), Some("a: \"b\" ; # 'c' // /* \\"));
    for (index, argument) in kernel.get(".args").unwrap().items().iter().enumerate() {
        assert_eq!(read[".args"][index][".name"].as_str(), argument.get(".name").unwrap().as_text());
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let marked = format!("\u{feff}{}", OPENCL.replace('\n', "\r\n"));
    for form in Form::ALL {
        assert_eq!(describe(form, &marked).to_assembly(), describe(form, OPENCL).to_assembly());
    }
}

#[test]
fn objects_hold_what_was_described() {
    for form in Form::ALL {
        for description in [OPENCL, NAMES, TYPED_POINTERS, ""].map(|ir| describe(form, ir)) {
            let found = Metadata::from_object(&description.to_object().unwrap()).unwrap();
            assert_eq!(found, [description.metadata().clone()]);
        }
    }
}

#[test]
fn a_kernels_own_resources_win() {
    let mut options = options("gfx90a");
    options.resources.splice(..0, Resource::parse("objects:vgpr_count=9,.uses_dynamic_stack=true").unwrap());
    let description = describe_with(Form::Hsa, OPENCL, &options).unwrap();
    let values = |key| kernels(&description).iter().map(|kernel| kernel.get(key).cloned()).collect::<Vec<_>>();
    assert_eq!(values(".vgpr_count"), [Some(Value::Unsigned(3)), Some(Value::Unsigned(9))]);
    assert_eq!(values(".uses_dynamic_stack"), [None, Some(Value::Bool(true))]);
}

#[test]
fn the_module_names_the_target_unless_the_options_do() {
    let ir = r#"define amdgpu_kernel void @k() "target-cpu"="gfx906" "target-features"="+xnack,-sramecc" { ret void }"#;
    let mut options = options("");
    options.processor = None;
    options.features = vec!["-xnack".into()];
    let description = describe_with(Form::Hsa, ir, &options).unwrap();
    let target = description.metadata().root.get("amdhsa.target").unwrap().as_text();
    assert_eq!(target, Some("amdgcn-amd-amdhsa--gfx906:sramecc-:xnack-"));
}

#[test]
fn unknown_keys_survive() {
    let odd = vec![
        Value::Nil,
        Value::Negative(-7),
        Value::Float(2.0),
        Value::Bytes(vec![255, 0]),
        Value::Extension(3, vec![1]),
    ];
    let root = Value::Map(vec![("vendor.extra".into(), Value::List(odd)), (Value::List(vec![1.into()]), true.into())]);
    let bytes = Metadata { form: Form::Hsa, root }.encode().unwrap();
    let metadata = &Metadata::decode(Form::Hsa, &bytes).unwrap()[0];
    snapshot("unknown_keys", &(metadata.to_yaml() + &metadata.to_json()));
}

#[test]
fn destructors_imply_a_kernel() {
    let ir = "@llvm.global_dtors = appending global [1 x { i32, ptr }] [{ i32, ptr } { i32 1, ptr @f }]
              @llvm.global_ctors = appending global [0 x { i32, ptr }] zeroinitializer
              define void @f() { ret void }";
    let description = describe(Form::Hsa, ir);
    let kinds: Vec<_> = kernels(&description).iter().map(|kernel| kernel.get(".kind")?.as_text()).collect();
    assert_eq!(kinds, [Some("fini")]);
}
