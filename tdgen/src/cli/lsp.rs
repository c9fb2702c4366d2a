//! `tdgen lsp`.

use lexopt::prelude::*;

use super::{Context, accept_one_dash, output};
use crate::Error;
use crate::lsp::{Project, serve};

const HELP: &str = "\
Serves an editor through the Language Server Protocol, on standard input and output.

Usage: tdgen lsp [OPTIONS]

Options:
  -I DIR, --tablegen-extra-dir DIR
                  Search DIR for included files
  --tablegen-compile-commands FILE
                  LLVM's list of files with their include folders (default: each
                  tablegen_compile_commands.yml above an open file, or in a `build` there)
";

pub fn run(arguments: lexopt::Parser, context: Context) -> Result<(), Error> {
    let (mut arguments, mut project) = (accept_one_dash(arguments, HELP)?, Project::new(context.shipped));
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('h') | Long("help") => return output::print(HELP),
            Short('I') | Long("tablegen-extra-dir") => project.include_dirs.push(arguments.value()?.into()),
            Long("tablegen-compile-commands") => project.command_files.push(arguments.value()?.into()),
            // Some editors say this to every server.
            Long("stdio") => {}
            other => return Err(other.unexpected().into()),
        }
    }
    serve(project)
}
