//! Variables, aliases and the headers of functions.

use std::fmt::Write;

use super::{Printer, commas, quoted};
use crate::ir::{Constant, Definition, Function, FunctionHeader, Linkage, SourceKind, Symbol, Variable};

impl Printer<'_, '_> {
    pub(super) fn global(&mut self, symbol: Symbol, body: Option<&Function>) -> String {
        let (global, name) = (&self.module[symbol], self.symbol(symbol));
        let is_defined = if global.function().is_some() { body.is_some() } else { global.is_defined() };
        let linkage = match global.linkage {
            _ if !is_defined && global.function().is_none() => " external",
            _ if !is_defined => "",
            _ if self.module.source_kind(symbol) != SourceKind::Program => " internal",
            Linkage::Internal => " internal",
            Linkage::Appending => " appending",
            Linkage::AvailableExternally => " available_externally",
            Linkage::LinkOnceOdr => " linkonce_odr",
            Linkage::WeakOdr => " weak_odr",
            Linkage::Weak => " weak",
            Linkage::Common => " common",
            Linkage::External => "",
        };
        match &global.definition {
            Definition::Function(header) => self.function(symbol, linkage, header, body),
            Definition::Variable(variable) => format!("{name} ={linkage}{}\n", self.variable(symbol, variable)),
            Definition::Alias(aliasee) => {
                let pointer = self.module.types.layout.pointer(global.space);
                let aliasee = match aliasee {
                    Constant::Expression(_) => self.constant(pointer, aliasee),
                    _ => self.typed_constant(pointer, aliasee),
                };
                format!("{name} ={linkage} alias {}, {aliasee}\n", self.ty(global.ty))
            }
            Definition::Missing | Definition::Linked(_) => String::new(),
        }
    }

    fn variable(&mut self, symbol: Symbol, variable: &Variable) -> String {
        let global = &self.module[symbol];
        let mut text = String::from(if variable.is_thread_local { " thread_local" } else { "" });
        text.extend((global.space != 0).then(|| format!(" addrspace({})", global.space)));
        _ = write!(text, " {} {}", if variable.is_constant { "constant" } else { "global" }, self.ty(global.ty));
        text.extend(variable.initializer.as_ref().map(|constant| format!(" {}", self.constant(global.ty, constant))));
        text.extend(self.module.sections.get(&symbol).map(|section| format!(", section {}", quoted(section))));
        text.extend(variable.alignment.map(|bytes| format!(", align {bytes}")));
        let keys = [variable.is_managed.then_some("managed"), variable.handle.map(|handle| handle.annotation)];
        keys.into_iter().flatten().for_each(|key| self.annotate(symbol, key, 1));
        text
    }

    fn annotate(&mut self, symbol: Symbol, key: &str, number: usize) {
        let pointer = self.module.types.layout.pointer(self.module[symbol].space);
        let subject = self.typed_constant(pointer, &Constant::Symbol(symbol));
        self.annotations.push(format!("!{{{subject}, !\"{key}\", i32 {number}}}"));
    }

    fn function(&mut self, symbol: Symbol, linkage: &str, header: &FunctionHeader, body: Option<&Function>) -> String {
        let (signature, attributes) = (self.module.signature(symbol), &header.attributes);
        let mut parameters = Vec::new();
        for (index, (&ty, parameter)) in signature.parameters.iter().zip(&header.parameters).enumerate() {
            let name = if body.is_some() { format!(" %a{index}") } else { String::new() };
            parameters.push(format!("{}{}{name}", self.ty(ty), self.attributes(ty, &parameter.attributes)));
            if let Some(handle) = parameter.attributes.handle {
                self.annotate(symbol, handle.parameter_annotations[0], index);
            }
        }
        parameters.extend(signature.is_variadic.then(|| "...".into()));
        let mut text = format!(
            "\n{}{linkage}{}{} {} {}({}){}",
            if body.is_some() { "define" } else { "declare" },
            if header.is_kernel { " ptx_kernel" } else { "" },
            self.attributes(signature.result, &header.result),
            self.ty(signature.result),
            self.symbol(symbol),
            commas(parameters),
            attributes.effects,
        );
        let words = [
            (attributes.always_inline, " alwaysinline"),
            (attributes.no_inline, " noinline"),
            (attributes.no_return, " noreturn"),
        ];
        text.extend(words.into_iter().filter_map(|(is_there, word)| is_there.then_some(word)));
        text.extend(
            attributes.strings.sorted().into_iter().map(|(name, value)| format!(" {}={}", quoted(name), quoted(value))),
        );
        text.extend(body.map(|body| format!(" {{\n{}}}", self.body(symbol, body))));
        text + "\n"
    }
}
