//! The definitions and declarations of variables, aliases and functions.

use tdgen_rules::Type;

use super::Name;
use super::scan::Scanner;
use crate::ir::{
    Aggregate, Attributes, Body, Definition, FunctionHeader, Linkage, Parameter, Signature, Symbol, Variable,
};
use crate::read::{KERNEL_CONVENTIONS, lacks};
use crate::support::diagnostic::{Result, show};

fn linkage_named(word: &[u8]) -> Option<Linkage> {
    Some(match word {
        b"private" | b"internal" => Linkage::Internal,
        b"appending" => Linkage::Appending,
        b"available_externally" => Linkage::AvailableExternally,
        b"common" => Linkage::Common,
        b"linkonce_odr" => Linkage::LinkOnceOdr,
        b"weak_odr" => Linkage::WeakOdr,
        b"weak" | b"linkonce" | b"extern_weak" => Linkage::Weak,
        b"external" => Linkage::External,
        _ => return None,
    })
}

/// A convention has a name, or a number after `cc`.
fn is_kernel_convention(word: &[u8]) -> bool {
    match word.strip_prefix(b"cc").unwrap_or(word) {
        digits @ [b'0'..=b'9', ..] => KERNEL_CONVENTIONS.iter().any(|number| number.to_string().as_bytes() == digits),
        name => name.ends_with(b"_kernel"),
    }
}

impl Scanner<'_, '_> {
    /// Reads the name of what is being defined.
    fn new_symbol(&mut self) -> Result<Symbol> {
        let (position, parser) = (self.parser.position(), &mut self.parser);
        let name = if parser.peek() == b'@' {
            parser.name(1)?
        } else {
            return parser.expected("a name that starts with `@`");
        };
        let symbol = parser.symbol(name.clone(), position)?;
        if !matches!(self.module()[symbol].definition, Definition::Missing) {
            return position.fail(format!("`@{}` is defined twice", name.show()));
        }
        self.module()[symbol].position = position;
        Ok(symbol)
    }

    pub(super) fn global(&mut self) -> Result<()> {
        let (symbol, parser) = (self.new_symbol()?, &mut self.parser);
        parser.expect(b'=')?;
        let (mut linkage, mut space) = (Linkage::External, 0);
        let (mut is_declaration, mut host_writes, mut is_thread_local) = (false, false, false);
        let keyword = loop {
            match parser.peek_word() {
                b"addrspace" => space = parser.address_space()?,
                b"global" | b"constant" | b"alias" => break parser.word(),
                b"ifunc" => return parser.fail(lacks::INDIRECT_FUNCTIONS),
                [] => return parser.expected("`global`, `constant` or `alias`"),
                _ => {
                    let word = parser.word();
                    linkage = linkage_named(word).unwrap_or(linkage);
                    is_declaration |= matches!(word, b"external" | b"extern_weak");
                    host_writes |= word == b"externally_initialized";
                    is_thread_local |= word == b"thread_local";
                    if parser.peek() == b'(' {
                        parser.skip_brackets(b'(', b')')?;
                    }
                }
            }
        };
        let (position, ty) = (parser.position(), parser.ty()?);
        let mut definition = if keyword == b"alias" {
            parser.expect(b',')?;
            let is_untyped =
                matches!(parser.peek_word(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr");
            let (pointer, aliasee) =
                if is_untyped { parser.expression(Type::VOID)? } else { parser.typed_constant()? };
            space = if pointer.is_pointer() { pointer.space() } else { space };
            Definition::Alias(aliasee)
        } else {
            if !is_declaration && !parser.module().types.is_sized(ty) {
                return position.fail(format!("a variable cannot have the type `{}`", parser.module().types.show(ty)));
            }
            let initializer = if is_declaration { None } else { Some(parser.constant(ty)?) };
            Definition::Variable(Variable {
                initializer,
                alignment: None,
                is_constant: keyword == b"constant" && !host_writes,
                is_thread_local,
                is_managed: false,
                handle: None,
            })
        };
        while parser.eat(b',') {
            match (&mut definition, parser.peek()) {
                (_, b'!') => {
                    if let (b"dbg", node) = parser.attachment()? {
                        parser
                            .module_mut()
                            .into_iter()
                            .for_each(|module| module.described_variables.push((symbol, node)));
                    }
                }
                (Definition::Variable(variable), _) if parser.eat_word("align") => {
                    variable.alignment = Some(parser.alignment()?)
                }
                _ if parser.eat_word("section") => {
                    let section = parser.string()?;
                    parser.module_mut().map(|module| module.sections.insert(symbol, section));
                }
                _ if parser.eat_word("code_model") => _ = parser.string()?,
                _ => parser.function_attribute(&mut Attributes::default(), drop)?,
            }
        }
        while matches!(parser.peek(), b'#' | b'"') || parser.at_word("align") && !parser.starts_line() {
            parser.function_attribute(&mut Attributes::default(), drop)?;
        }
        let global = &mut self.module()[symbol];
        (global.linkage, global.space, global.ty, global.definition) = (linkage, space, ty, definition);
        Ok(())
    }

    pub(super) fn function(&mut self) -> Result<()> {
        let (has_body, mut header, mut linkage) =
            (self.parser.word() == b"define", FunctionHeader::default(), Linkage::External);
        while self.parser.peek() == b'!' {
            header.metadata.push(self.parser.attachment().map(|(name, node)| (name.into(), node))?);
        }
        header.result = self.parser.result_attributes(|word| {
            linkage = linkage_named(word).unwrap_or(linkage);
            header.is_kernel |= is_kernel_convention(word);
        })?;
        let (position, result) = (self.parser.position(), self.parser.ty()?);
        let (symbol, parser) = (self.new_symbol()?, &mut self.parser);
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        parser.expect(b'(')?;
        parser.list(b')', |parser| {
            if is_variadic {
                return parser.expected("`)`");
            }
            is_variadic = parser.eat_word("...");
            if !is_variadic {
                parser.innermost_pointee = None;
                parameters.push(parser.ty()?);
                let pointee = parser.innermost_pointee;
                let mut parameter =
                    Parameter { pointee, attributes: parser.value_attributes()?, ..Parameter::default() };
                match if parser.peek() == b'%' { Some(parser.name(1)?) } else { None } {
                    Some(Name::Text(name)) => parameter.name = name,
                    Some(Name::Number(number)) => parameter.number = Some(number),
                    None => {}
                }
                header.parameters.push(parameter);
            }
            Ok(())
        })?;
        let mut space = 0;
        loop {
            let starts_entity = matches!(
                parser.peek_word(),
                b"define" | b"declare" | b"attributes" | b"module" | b"target" | b"source_filename"
            ) || parser.peek_word().starts_with(b"uselistorder");
            match parser.peek() {
                b'!' if has_body => header.metadata.push(parser.attachment().map(|(name, node)| (name.into(), node))?),
                _ if parser.at_word("addrspace") => space = parser.address_space()?,
                b'#' | b'"' | b'a'..=b'z' | b'0'..=b'9' if !starts_entity => {
                    parser.function_attribute(&mut header.attributes, |group| self.uses.push((symbol, group)))?
                }
                _ => break,
            }
        }
        let name = parser.module()[symbol].name.clone();
        if has_body && name.starts_with(b"llvm.") {
            return position.fail(format!("the intrinsic `@{}` cannot have a body", show(&name)));
        }
        if has_body {
            let start = parser.offset;
            parser.skip_brackets(b'{', b'}')?;
            header.body = Some(Body { start, weight: parser.offset - start });
        }
        let ty = parser
            .intern(Aggregate::Function(Signature { result, parameters: parameters.into(), is_variadic }), position)?;
        let global = &mut self.module()[symbol];
        (global.linkage, global.space, global.ty, global.definition) =
            (linkage, space, ty, Definition::Function(header.into()));
        Ok(())
    }
}
