//! Stops at source lines and shows the variables there, going only by the module's `.loc` directives and DWARF.

mod entries;
mod locations;
mod sections;
mod values;

use std::fmt::Write;
use std::str::FromStr;

use entries::{Entries, Entry};
use gimli::constants as dw;
pub use locations::Stopped;
pub use sections::code_address;

use crate::code::Function;
use crate::error::{Error, Result, invalid};
use crate::syntax::Source;

/// `FILE:LINE`, for any file whose path ends so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakpoint {
    pub file: String,
    pub line: u32,
}

impl FromStr for Breakpoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Breakpoint> {
        match text.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
            Some((file, line)) => Ok(Breakpoint { file: file.into(), line }),
            None => invalid!("a breakpoint is `FILE:LINE`"),
        }
    }
}

/// The breakpoints of a module, by the numbers of its files.
#[derive(Default)]
pub struct Breakpoints(Vec<((u32, u32), u32)>);

impl Breakpoints {
    pub fn new(source: &Source, breakpoints: &[Breakpoint]) -> Breakpoints {
        let in_files = breakpoints.iter().zip(0..).flat_map(|(Breakpoint { file, line }, index)| {
            let files = source.files.iter().filter(move |(_, path)| path.ends_with(file));
            files.map(move |&(number, _)| ((number, *line), index))
        });
        Breakpoints(in_files.collect())
    }

    pub fn at(&self, file_and_line: (u32, u32)) -> Option<u32> {
        self.0.iter().find(|(place, _)| *place == file_and_line).map(|&(_, index)| index)
    }
}

pub struct Debugger {
    breakpoints: Vec<Breakpoint>,
    entries: Entries,
    /// The names of variables that the sections hold the addresses of, which stand for those by their indices.
    names: Vec<String>,
}

impl Debugger {
    pub fn new(source: &Source, functions: &[Function], breakpoints: &[Breakpoint]) -> Result<Debugger> {
        if source.address_bits != 64 {
            invalid!("only a module with 64-bit addresses can be stopped");
        }
        let (sections, names) = sections::assemble(source, functions)?;
        let entries = Entries::read(&sections).map_err(|error| Error::invalid(format!("bad DWARF: {error}")))?;
        if entries.all.is_empty() {
            invalid!("the module describes no variables; compile it with -O0 and full debug information");
        }
        Ok(Debugger { breakpoints: breakpoints.into(), entries, names })
    }

    /// The innermost call's variables, from the innermost scope out, and then the global ones. One that another hides is
    /// left out.
    pub fn report(&self, breakpoint: usize, thread: &Stopped) -> String {
        let Breakpoint { file, line } = &self.breakpoints[breakpoint];
        let scopes = self.entries.scopes_at(thread.address);
        let function = scopes.last().and_then(|scope| self.entries.text(scope, dw::DW_AT_name)).unwrap_or("?");
        let (mut text, mut seen) = (format!("Stopped at {file}:{line} in {function}\n"), Vec::new());
        let statics = scopes.iter().filter_map(|scope| self.entries.target(scope, dw::DW_AT_abstract_origin));
        let statics = statics.flat_map(|origin| self.entries.children(origin));
        let globals = self.entries.all.iter().filter(|entry| !self.entries.is_in_function(entry));
        let is_placed = |entry: &&Entry| entry.has(dw::DW_AT_location) || entry.has(dw::DW_AT_const_value);
        let locals = scopes.iter().flat_map(|scope| self.entries.children(scope));
        for variable in locals.chain(statics.chain(globals).filter(is_placed)) {
            if matches!(variable.tag, dw::DW_TAG_variable | dw::DW_TAG_formal_parameter)
                && let Some(name) = self.entries.text(variable, dw::DW_AT_name).filter(|name| !seen.contains(name))
            {
                seen.push(name);
                _ = writeln!(text, "  {name} = {}", self.show_variable(variable, thread));
            }
        }
        text
    }
}
