//! AMDGPU kernel metadata: described from IR, encoded, and read back. The keys are in `targets/amdgpu/`.
//!
//! ```
//! use tdgen_backend::Input;
//! use tdgen_backend::amdgpu::{self, Form, Metadata, Options, Resource};
//!
//! let ir = "define amdgpu_kernel void @clear(ptr addrspace(1) %p) { ret void }";
//! let mut options = Options::default();
//! options.processor = Some("gfx90a".into());
//! options.resources = Resource::parse("clear:sgpr_count=6,vgpr_count=1,private_segment_fixed_size=0")?;
//! let description = amdgpu::describe(Form::Hsa, &[Input { name: "clear.ll", bytes: ir.as_bytes() }], &options)?;
//! assert!(description.to_assembly().contains(".value_kind: global_buffer"));
//! assert_eq!(Metadata::from_object(&description.to_object()?)?, [description.metadata().clone()]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod describe;
mod resources;
mod show;
pub mod tables;
mod target;
mod value;
mod wire;

pub use describe::describe;
pub use resources::Resource;
use tables::{BUILT_IN, Format, Tables, Wire};
pub(crate) use target::refuse_instructions;
pub use value::Value;
pub use wire::DecodeError;

use crate::support::diagnostic::{Diagnostic, Warning};
use crate::support::options::{TargetOptions, include_target_options};

/// A wire format.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    /// The MessagePack note of code object versions 4 and later.
    Hsa,
    /// The byte stream that came before it.
    Runtime,
}

impl Form {
    /// Both forms.
    pub const ALL: [Form; 2] = [Form::Hsa, Form::Runtime];

    /// Its generated tables.
    pub fn format(self) -> &'static Format {
        BUILT_IN.format(self)
    }
}

/// What [`Form`], [`Metadata`] and [`Resource`] do with the built-in tables, for those of [`Rules`](crate::Rules).
impl Tables {
    /// As [`Form::format`].
    pub fn format(&self, form: Form) -> &'static Format {
        match form {
            Form::Hsa => self.hsa,
            Form::Runtime => self.runtime,
        }
    }

    /// As [`Metadata::from_object`].
    pub fn read_object(&self, bytes: &[u8]) -> Result<Vec<Metadata>, DecodeError> {
        wire::elf::read(self, bytes)
    }

    /// As [`Metadata::to_table`].
    pub fn show_arguments(&self, metadata: &Metadata) -> String {
        show::table::kernels(self.format(metadata.form), &metadata.root)
    }

    /// As [`processors`].
    pub fn processors(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.processors.iter().flat_map(|processor| processor.names).copied()
    }
}

/// Each field names the `tdllc` flag that sets it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Its fields can be reached as fields of the options too.
    pub target: TargetOptions,
    /// `--amdhsa-code-object-version`, for a module that does not say.
    pub code_object_version: Option<u8>,
    /// `--kernel-resources`.
    pub resources: Vec<Resource>,
    /// `--rules`.
    pub tables: Tables,
}

include_target_options!(Options);

/// The metadata of one module: a map from the names of keys to their values.
#[derive(Clone, PartialEq, Debug)]
pub struct Metadata {
    /// The wire format that it is in or for.
    pub form: Form,
    /// The map of the module's keys.
    pub root: Value,
}

impl Metadata {
    /// The bytes of the stream or of the note's contents. It fails on a value that the form has no way to write.
    pub fn encode(&self) -> Result<Vec<u8>, Diagnostic> {
        wire::encode(self.form.format(), &self.root).map_err(Diagnostic::new)
    }

    /// Undoes [`Metadata::encode`]. A linker puts streams end to end, so there may be several.
    pub fn decode(form: Form, bytes: &[u8]) -> Result<Vec<Metadata>, DecodeError> {
        wire::decode(&BUILT_IN, form, bytes, 0)
    }

    /// All that an ELF object or linked code object holds, in either form.
    pub fn from_object(bytes: &[u8]) -> Result<Vec<Metadata>, DecodeError> {
        BUILT_IN.read_object(bytes)
    }

    /// One YAML document, as `--show-metadata` prints it.
    pub fn to_yaml(&self) -> String {
        show::yaml::document(&self.root, show::yaml::Reader::Standard)
    }

    /// As `--show-metadata=json` prints it.
    pub fn to_json(&self) -> String {
        show::json::document(&self.root)
    }

    /// The layout of each kernel's arguments.
    pub fn to_table(&self) -> String {
        BUILT_IN.show_arguments(self)
    }
}

/// What [`describe`] found.
pub struct Description {
    metadata: Metadata,
    target: target::Gpu,
    missing: resources::Missing,
    /// Such as that keys are left out.
    pub warnings: Vec<Warning>,
}

impl Description {
    /// The keys and values, without those that the user has yet to give.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Text for the assembler. A comment names the keys that the user has yet to give.
    pub fn to_assembly(&self) -> String {
        let (format, root) = (self.target.tables.format(self.metadata.form), &self.metadata.root);
        let Wire::MessagePack { begin, end, .. } = format.wire else {
            return wire::stream::directives(format, root).expect("described values have the types of their keys");
        };
        let (directive, version) = (self.target.tables.conventions.version_directive, self.target.version.number);
        let (comment, block) = (self.missing.comment(), show::yaml::document(root, show::yaml::Reader::Assembler));
        format!("{comment}\t{directive} {version}\n\t{begin}\n{block}\t{end}\n")
    }

    /// A relocatable ELF object. It fails if the user has not given a key that a runtime needs.
    pub fn to_object(&self) -> Result<Vec<u8>, Diagnostic> {
        if let Some(problem) = self.missing.problem() {
            return Err(Diagnostic::new(format!("cannot write an object: {problem}")));
        }
        let format = self.target.tables.format(self.metadata.form);
        let encoded = wire::encode(format, &self.metadata.root);
        encoded.and_then(|encoded| wire::elf::write(format, &encoded, &self.target)).map_err(Diagnostic::new)
    }
}

/// The names that `-mcpu` takes.
pub fn processors() -> impl Iterator<Item = &'static str> {
    BUILT_IN.processors()
}
