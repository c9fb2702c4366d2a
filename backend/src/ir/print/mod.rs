//! Prints a module as LLVM IR, which the reader takes back. Debug information is left out.
//!
//! An operation that LLVM lacks is a call of `llvm.tdgen.` and its name. Traits that LLVM lacks are in comments.

mod body;
mod constants;
mod instructions;
mod metadata;
mod symbols;

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tdgen_rules::Type;

use super::{
    Aggregate, Definition, Function, Linkage, Module, Node, NodeRef, SourceKind, Symbol, ValueAttributes, sign_extend,
};
use crate::support::diagnostic::Result;
use crate::target::Target;

pub const OWN_OPERATIONS: &str = "llvm.tdgen.";
/// A struct that is longer than this gets a name, so that the text cannot grow exponentially.
const LONGEST_TYPE: usize = 120;

type Decode<'p, 'a> = &'p dyn Fn(NodeRef) -> Result<Node<'a>>;

struct Printer<'p, 'a> {
    target: &'static Target,
    module: &'p Module<'a>,
    decode: Decode<'p, 'a>,
    /// The symbol that keeps each name. Others of that name get a number.
    owners: FxHashMap<&'p [u8], Symbol>,
    /// Those that have been named, and so must be printed.
    symbols: IndexSet<Symbol>,
    types: FxHashMap<Type, String>,
    type_definitions: String,
    /// The result, name and parameters of each own operation.
    declarations: IndexSet<(String, String, String)>,
    /// Each node with its instance, numbered by its place.
    nodes: IndexSet<(NodeRef, u32)>,
    annotations: Vec<String>,
}

/// A function that has no entry in `bodies` is only declared.
pub fn print_module<'a>(
    module: &Module<'a>,
    triple: &str,
    bodies: Vec<(Symbol, Function)>,
    decode: Decode<'_, 'a>,
) -> Result<String> {
    let bodies: FxHashMap<Symbol, Function> = bodies.into_iter().collect();
    let mut all: Vec<Symbol> = module.symbols().filter(|&symbol| module.linked(symbol) == symbol).collect();
    let is_root = |&symbol: &Symbol| match (&module[symbol].definition, module.source_kind(symbol)) {
        (_, SourceKind::Library | SourceKind::Routines) => false,
        (Definition::Function(_), _) => bodies.contains_key(&symbol),
        // The other lists have been turned into kernels.
        _ => module[symbol].linkage != Linkage::Appending || module[symbol].name.ends_with(b".used"),
    };
    let symbols = all.iter().copied().filter(is_root).collect();
    all.sort_by_key(|&symbol| module[symbol].linkage != Linkage::Internal);
    let owners = all.iter().map(|&symbol| (&*module[symbol].name, symbol)).collect();
    let (types, type_definitions, declarations, nodes, annotations) = Default::default();
    let mut printer = Printer {
        target: module.target,
        module,
        decode,
        owners,
        symbols,
        types,
        type_definitions,
        declarations,
        nodes,
        annotations,
    };

    let mut globals = Vec::new();
    while let Some(&symbol) = printer.symbols.get_index(globals.len()) {
        globals.push((
            module[symbol].function().is_some(),
            module[symbol].position,
            printer.global(symbol, bodies.get(&symbol)),
        ));
    }
    globals.sort();
    let mut out = format!("target datalayout = \"{}\"\n", module.types.layout);
    if !triple.is_empty() {
        _ = writeln!(out, "target triple = {}", quoted(triple.as_bytes()));
    }
    module.assembly.iter().for_each(|(_, line)| _ = writeln!(out, "module asm {}", quoted(line)));
    let metadata = printer.metadata()?;
    out += &printer.type_definitions;
    out.extend(globals.into_iter().map(|(.., text)| text));
    for (number, (result, name, parameters)) in printer.declarations.iter().enumerate() {
        _ = writeln!(out, "declare {result} @{OWN_OPERATIONS}{name}.{number}({parameters})");
    }
    Ok(out + &metadata)
}

fn quoted(text: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.iter().map(escape).collect::<String>())
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

impl Printer<'_, '_> {
    fn ty(&mut self, ty: Type) -> String {
        if let Some(known) = self.types.get(&ty) {
            return known.clone();
        }
        let (types, mut text) = (&self.module.types, String::new());
        match types.aggregate(ty) {
            Some(Aggregate::Unsized(_)) => text.push_str("{}"),
            _ => types.write(ty, &mut text, usize::MAX, &mut |member, text| *text += &self.ty(member)),
        }
        if text.len() > LONGEST_TYPE && matches!(types.aggregate(ty), Some(Aggregate::Struct { .. })) {
            let name = format!("%t{}", self.types.len());
            _ = writeln!(self.type_definitions, "{name} = type {text}");
            text = name;
        }
        self.types.entry(ty).or_insert(text).clone()
    }

    fn symbol(&mut self, symbol: Symbol) -> String {
        let symbol = self.module.linked(symbol);
        self.symbols.insert(symbol);
        let mut name = self.module[symbol].name.to_vec();
        if name.is_empty() || self.owners[&*name] != symbol {
            name.extend(format!(".tdgen.{}", symbol.0).bytes());
        }
        let is_plain =
            !name[0].is_ascii_digit() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte));
        format!("@{}", if is_plain { String::from_utf8_lossy(&name).into() } else { quoted(&name) })
    }

    /// Each comes after a space.
    fn attributes(&mut self, ty: Type, attributes: &ValueAttributes) -> String {
        let words = [
            (attributes.sign_extends, " signext"),
            (attributes.no_alias, " noalias"),
            (attributes.read_only && attributes.write_only, " readnone"),
            (attributes.read_only && !attributes.write_only, " readonly"),
            (attributes.write_only && !attributes.read_only, " writeonly"),
            (attributes.is_not_captured, " captures(none)"),
            (attributes.grid_constant, " \"nvvm.grid_constant\""),
        ];
        let mut text: String = words.into_iter().filter_map(|(is_there, word)| is_there.then_some(word)).collect();
        text.extend(attributes.by_value.map(|held| format!(" byval({})", self.ty(held))));
        text.extend(attributes.alignment.map(|bytes| format!(" align {bytes}")));
        text.extend(attributes.stack_alignment.map(|bytes| format!(" alignstack({bytes})")));
        if let Some([low, high]) = attributes.range.map(|range| range.map(|bits| sign_extend(bits, ty.element_bits())))
        {
            _ = write!(text, " range({} {low}, {high})", self.ty(ty.element()));
        }
        text
    }
}
