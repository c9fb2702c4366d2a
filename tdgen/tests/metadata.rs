//! The AMDGPU tables, and the error for each way of breaking them.

use std::path::Path;

use tdgen::lang::Loader;
use tdgen::{Error, Metadata};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn load_with(edit: &str) -> Result<Metadata, Error> {
    let source = format!("include \"amdgpu/amdgpu.td\"\n{edit}\n");
    Metadata::from_records(&Loader::new().include_dir(root().join("targets")).load_str("edit.td", &source)?)
}

fn snapshot(folder: &str, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots/amdgpu").join(folder));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

#[test]
fn tables() {
    load_with("").unwrap().listings().iter().for_each(|(name, text)| snapshot("tables", name, text));
}

#[test]
fn a_new_key_and_hidden_argument_reach_the_tables() {
    let rust = load_with(
        r#"let In = HsaKernel in def : Key<".occupancy", U32, (item (attribute_numbers "waves", 1), 0)>;
           def HiddenClock : Kind<"hidden_clock">;
           def : Hidden<128, 8, HiddenClock>;"#,
    );
    let rust = rust.unwrap().to_rust();
    assert!(["\".occupancy\"", "\"waves\"", "\"hidden_clock\"", "offset: 128"].iter().all(|part| rust.contains(part)));
}

#[test]
fn a_name_or_offset_may_return_in_another_version() {
    load_with(r#"let In = HsaKernel, Until = 5 in def : Key<".cluster_dims", U32>;"#).unwrap();
    load_with("def : Slot<56, (first HiddenHeap)>;").unwrap();
}

#[test]
fn the_command_checks_it() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tdgen"));
    assert!(command.current_dir(root()).args(["check", "targets/amdgpu/amdgpu.td"]).status().unwrap().success());
}

macro_rules! errors {
    ($($name:ident: $edit:literal,)*) => {$(
        #[test]
        fn $name() {
            let error = load_with($edit).err().expect("the edit is refused").to_string();
            snapshot("checks", stringify!($name), &error.replace(&format!("{}/", root().display()), ""));
        }
    )*};
}

errors! {
    key_number: "let In = StreamKernel in def Extra : StreamKey<9, U8>;",
    key_number_of_an_end: "let In = StreamModule in def Extra : StreamKey<8, U8>;",
    key_number_of_padding: "let In = StreamModule in def Extra : StreamKey<0, U8>;",
    key_without_number: r#"let In = StreamKernel in def : Key<"Extra", U8>;"#,
    key_name: r#"let In = HsaKernel, Since = 6 in def : Key<".symbol", Text>;"#,
    enumerator_number: r#"def Extra : Kind<"extra", 4>;"#,
    enumerator_name: r#"def Extra : Kind<"image">;"#,
    enumerator_too_large: r#"def Extra : Kind<"extra", 256>;"#,
    enumerator_without_number: "def : StreamHidden<32, HiddenHeap, Long>;",
    enumerator_of_another_type: r#"let In = HsaArgument in def : Key<".extra", Access, (when (is_pointer), Global)>;"#,
    hidden_offset: "def : Hidden<76, 4, HiddenNone>;",
    hidden_past_the_end: "def : Hidden<264, 4, HiddenNone>;",
    hidden_misaligned: "def : Hidden<130, 4, HiddenNone>;",
    hidden_sets_another_key: "def : HiddenArgument<HsaArgument, 128, 8, (all), [Set<ArgKind, (first Image)>]>;",
    processor_name: r#"def gfx9000 : Processor<0x7f, Gfx9, [], ["fiji"]>;"#,
    processor_number: "def gfx9000 : Processor<0x3f, Gfx9>;",
    value_out_of_scope: r#"let In = HsaKernel in def : Key<".extra", U32, (size)>;"#,
    operand_count: r#"let In = HsaKernel in def : Key<".extra", U32, (add 1)>;"#,
    group_in_itself: r#"let In = HsaKernel in def : Key<".extra", Repeated<HsaKernel>>;"#,
}
