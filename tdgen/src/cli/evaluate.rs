//! `tdgen [OPTIONS] [FILE]`: evaluates TableGen, with the command line of `llvm-tblgen`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use lexopt::prelude::*;
use tdgen_files::{STANDARD, is_same_output};

use super::{Context, accept_one_dash, output};
use crate::Error;
use crate::lang::{Loader, Records};

const HELP: &str = "\
Evaluates a TableGen file and prints its records.

Usage: tdgen [OPTIONS] [FILE]
       tdgen COMMAND FILE ...

Reads standard input if FILE is `-` or absent.

Commands, each with its own help:
  check            Check a target's rules, without building the back end
  prove            Prove that its rules keep the meaning of what they match
  explain          Show how an operation on a type is lowered, step by step
  coverage         Show the grid of operations by types, as text or HTML
  migrate          Turn an edited copy of the target files into one file that extends them
  lsp              Serve an editor, as a language server

Options:
  --print-records  Print all classes and defs as text (the default)
  --dump-json      Print all defs as JSON
  --null-backend   Only evaluate, and report errors
  -I DIR           Search DIR for included files
  -D NAME          Define NAME for #ifdef
  -o FILE          Write to FILE, not to standard output
  -d FILE          Write a Makefile rule that lists the included files (needs -o)
  @FILE            Read more arguments from FILE; for all commands
  --no-warn-on-unused-template-args
                   Do not warn of unused template arguments
  --json-diagnostics
                   Give each error or warning as one line of JSON; for all commands
  -h, --help       Print this text
  -V, --version    Print the version

Examples:
  tdgen -I include records.td
  tdgen --dump-json records.td -o records.json
  tdgen check my-rules.td
";

type Action = fn(&Records, &mut dyn Write) -> io::Result<()>;

pub fn run(arguments: lexopt::Parser, mut context: Context) -> Result<(), Error> {
    let mut arguments = accept_one_dash(arguments, HELP)?;
    let standard = Path::new(STANDARD);
    let mut loader = Loader::new().own_process();
    let mut action: Action = |records, out| records.write_text(out);
    let (mut input, mut output, mut depfile) = (None, standard.to_owned(), None);
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("print-records") => action = |records, out| records.write_text(out),
            Long("dump-json") => action = |records, out| records.write_json(out),
            Long("null-backend") => action = |_, _| Ok(()),
            Long("no-warn-on-unused-template-args") => loader = loader.allow_unused_template_args(),
            Short('I') => loader = loader.include_dir(arguments.value()?),
            Short('D') => loader = loader.define(arguments.value()?.string()?),
            Short('o') => output = arguments.value()?.into(),
            Short('d') => depfile = Some(PathBuf::from(arguments.value()?)),
            Short('h') | Long("help") => return output::print(HELP),
            Short('V') | Long("version") => return output::print(concat!("tdgen ", env!("CARGO_PKG_VERSION"), "\n")),
            Value(path) if input.is_none() => input = Some(PathBuf::from(path)),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if depfile.is_some() && output == standard {
        return Err(Error::new("`-d` needs `-o`, to name the target of its rule"));
    }
    if depfile.as_ref().is_some_and(|depfile| is_same_output(depfile, &output)) {
        return Err(Error::new("`-d` and `-o` name the same file"));
    }
    let loader = loader.then_searching(context.shipped.clone());
    let records = match input.filter(|path| path != standard) {
        Some(path) => loader.load(path)?,
        None => {
            context.inputs.push(standard.into());
            loader.load_reader("<stdin>", io::stdin().lock())?
        }
    };
    context.note(&records);
    let stage_rule = |path| output::stage(path, &context.inputs, |out| write_rule(&records, &output, out));
    let rule = depfile.as_deref().map(stage_rule).transpose()?;
    output::stage(&output, &context.inputs, |out| action(&records, out))?.commit()?;
    // The process ends here, sooner than the tables could be freed.
    std::mem::forget(records);
    rule.map_or(Ok(()), output::Staged::commit)
}

fn write_rule(records: &Records, target: &Path, out: &mut dyn Write) -> io::Result<()> {
    let escape = |byte: u8| match byte {
        b' ' | b'#' => vec![b'\\', byte],
        b'$' => b"$$".into(),
        _ => vec![byte],
    };
    let escaped = |path: &Path| path.as_os_str().as_encoded_bytes().iter().copied().flat_map(escape).collect();
    let included: BTreeSet<Vec<u8>> = records.included_files().map(escaped).collect();
    let words: Vec<Vec<u8>> = std::iter::once([escaped(target), b":".into()].concat()).chain(included).collect();
    out.write_all(&words.join(&b' '))?;
    writeln!(out)
}
