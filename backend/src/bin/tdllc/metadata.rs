//! `--emit` and `--show-metadata`.

use std::path::PathBuf;

use tdgen_backend::amdgpu::{self, Form, Metadata, Resource};
use tdgen_backend::{Diagnostic, Input};

use crate::arguments::{FileType, Job};
use crate::read_all;
use crate::report::Reporter;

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

pub fn emit(job: &Job, form: Form, reporter: Reporter) -> Result<Vec<u8>, Diagnostic> {
    if !job.libraries.is_empty() {
        return Err(Diagnostic::new("--library is for PTX; give the file as an input"));
    }
    let mut options = amdgpu::Options::default();
    options.triple = job.options.triple.clone();
    options.architecture = job.options.architecture.clone();
    options.processor = job.options.processor.clone();
    options.features = job.options.features.clone();
    options.code_object_version = job.metadata.version;
    for file in read_all(&job.metadata.resource_files)? {
        options.resources.extend(Resource::parse_file(Input { name: &file.name, bytes: &file.bytes })?);
    }
    for text in &job.metadata.resources {
        options.resources.extend(Resource::parse(text)?);
    }
    let files = read_all(&job.inputs)?;
    let inputs: Vec<Input> = files.iter().map(|file| Input { name: &file.name, bytes: &file.bytes }).collect();
    let description = amdgpu::describe(form, &inputs, &options)?;
    let bytes = match job.file_type {
        FileType::Object => description.to_object()?,
        _ => description.to_assembly().into(),
    };
    description.warnings.iter().for_each(|warning| reporter.warning(warning));
    Ok(bytes)
}

pub fn show(job: &Job, view: View) -> Result<String, Diagnostic> {
    let mut text = String::new();
    for file in read_all(&job.inputs)? {
        let documents = Metadata::from_object(&file.bytes)
            .map_err(|error| Diagnostic { file: Some(file.name), ..Diagnostic::new(error.to_string()) })?;
        text.extend(documents.iter().map(match view {
            View::Yaml => Metadata::to_yaml,
            View::Json => Metadata::to_json,
            View::Table => Metadata::to_table,
        }));
    }
    Ok(text)
}
