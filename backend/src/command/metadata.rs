//! `--emit` and `--show-metadata`.

use std::path::PathBuf;

use super::arguments::{FileType, Job};
use crate::amdgpu::tables::Tables;
use crate::amdgpu::{self, Form};
use crate::support::diagnostic::{Diagnostic, Warning};
use crate::support::files::{Access, File, Input};

#[derive(Default)]
pub struct Flags {
    pub form: Option<Form>,
    pub view: Option<View>,
    pub version: Option<u8>,
    pub resources: Vec<String>,
    pub resource_files: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
pub enum View {
    Yaml,
    Json,
    Table,
}

pub fn options(job: &Job, tables: Tables) -> Result<amdgpu::Options, Diagnostic> {
    let mut resources = Vec::new();
    for file in File::read_all(&job.metadata.resource_files, Access::Copy)? {
        resources.extend(tables.parse_resource_file(file.as_input())?);
    }
    for text in &job.metadata.resources {
        resources.extend(tables.parse_resources(text)?);
    }
    Ok(amdgpu::Options {
        target: job.options.target.clone(),
        code_object_version: job.metadata.version,
        resources,
        tables,
    })
}

pub fn emit(
    inputs: &[Input],
    form: Form,
    options: &amdgpu::Options,
    file_type: FileType,
) -> Result<(Vec<u8>, Vec<Warning>), Diagnostic> {
    let description = amdgpu::describe(form, inputs, options)?;
    let bytes = match file_type {
        FileType::Object => description.to_object()?,
        _ => description.to_assembly().into(),
    };
    Ok((bytes, description.warnings))
}

pub fn show(tables: &Tables, inputs: &[Input], view: View) -> Result<String, Diagnostic> {
    let mut text = String::new();
    for input in inputs {
        let documents = tables
            .read_object(input.bytes)
            .map_err(|error| Diagnostic { file: Some(input.name.into()), ..Diagnostic::new(error.to_string()) })?;
        text.extend(documents.iter().map(|metadata| match view {
            View::Yaml => metadata.to_yaml(),
            View::Json => metadata.to_json(),
            View::Table => tables.show_arguments(metadata),
        }));
    }
    Ok(text)
}
