//! AMDGPU metadata, through the library and the command.

mod command;
mod errors;
mod outputs;
mod properties;

use tdgen_backend::amdgpu::{self, Description, Form, Options, Resource, Value};
use tdgen_backend::{Diagnostic, Input};

const OPENCL: &str = include_str!("cases/opencl.ll");
const RESOURCES: &str = "sgpr_count=10,vgpr_count=3,private_segment_fixed_size=0";

fn options(processor: &str) -> Options {
    let mut options = Options::default();
    options.processor = Some(processor.into());
    options.resources = Resource::parse(RESOURCES).unwrap();
    options
}

fn describe_with(form: Form, ir: &str, options: &Options) -> Result<Description, Diagnostic> {
    amdgpu::describe(form, &[Input { name: "test.ll", bytes: ir.as_bytes() }], options)
}

fn describe(form: Form, ir: &str) -> Description {
    describe_with(form, ir, &options("gfx90a")).unwrap()
}

fn kernels(description: &Description) -> &[Value] {
    let metadata = description.metadata();
    metadata.root.get(metadata.form.format().root.inner().unwrap().0).unwrap().items()
}

fn snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../snapshots/amdgpu/outputs");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
