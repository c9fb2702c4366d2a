//! The top level of a module. Bodies and metadata nodes are skipped.

use rustc_hash::FxHashMap;
use tdgen_rules::Type;

use super::cursor::Cursor;
use super::{Access, Name, Parser};
use crate::diagnostic::{Position, Result, show};
use crate::ir::{
    Aggregate, Attributes, Body, Definition, FunctionHeader, Linkage, Module, Parameter, Signature, Symbol, Variable,
};
use crate::read::Header;

pub fn header(bytes: &[u8]) -> Result<Header> {
    let (mut cursor, mut header) = (Cursor::new(bytes, Position(0), 0), Header::default());
    while header_line(&mut cursor, &mut header)? {}
    Ok(header)
}

fn header_line(cursor: &mut Cursor, header: &mut Header) -> Result<bool> {
    let mut ignored = String::new();
    let field = if cursor.eat_word("source_filename") {
        &mut ignored
    } else if !cursor.eat_word("target") {
        return Ok(false);
    } else if cursor.eat_word("triple") {
        &mut header.triple
    } else {
        cursor.expect_word("datalayout")?;
        &mut header.layout
    };
    cursor.expect(b'=')?;
    *field = String::from_utf8_lossy(&cursor.string()?).into_owned();
    Ok(true)
}

/// Scans the module's last source.
pub fn scan(module: &mut Module) -> Result<()> {
    let source = module.sources.len() as u16 - 1;
    let mut scanner = Scanner {
        parser: Parser::new(Access::Scanning(module), source, 0),
        groups: FxHashMap::default(),
        uses: vec![],
    };
    while header_line(&mut scanner.parser, &mut Header::default())? {}
    while !scanner.parser.is_done() {
        scanner.entity()?;
    }
    let Scanner { parser, groups, uses } = scanner;
    let symbols = parser.index().symbols.iter().map(|(name, &symbol)| (&parser.module()[symbol], name));
    let missing = symbols
        .filter(|(global, _)| matches!(global.definition, Definition::Missing))
        .min_by_key(|(global, _)| global.position);
    if let Some((global, name)) = missing {
        return global.position.fail(format!("`@{}` is not defined", name.show()));
    }
    for (symbol, group) in uses {
        if let (Definition::Function(header), Some(attributes)) = (&mut module[symbol].definition, groups.get(&group)) {
            header.attributes.merge(attributes);
        }
    }
    Ok(())
}

struct Scanner<'m, 'a> {
    parser: Parser<'m, 'a>,
    groups: FxHashMap<u64, Attributes<'a>>,
    /// The attribute groups that functions have.
    uses: Vec<(Symbol, u64)>,
}

fn linkage_named(word: &[u8]) -> Option<Linkage> {
    Some(match word {
        b"private" | b"internal" => Linkage::Internal,
        b"appending" => Linkage::Appending,
        b"available_externally" => Linkage::AvailableExternally,
        b"common" => Linkage::Common,
        b"weak" | b"linkonce" | b"extern_weak" => Linkage::Weak,
        b"weak_odr" | b"linkonce_odr" => Linkage::WeakSame,
        b"external" => Linkage::External,
        _ => return None,
    })
}

impl<'a> Scanner<'_, 'a> {
    fn module(&mut self) -> &mut Module<'a> {
        self.parser.module_mut().expect("a scanner can change its module")
    }

    fn entity(&mut self) -> Result<()> {
        let parser = &mut self.parser;
        match (parser.peek(), parser.peek_word()) {
            (b'!', _) => return self.metadata(),
            (b'@', _) => return self.global(),
            (_, b"define" | b"declare") => return self.function(),
            (b'%', _) => {
                let name = parser.name(1)?;
                parser.expect(b'=')?;
                parser.expect_word("type")?;
                parser.define_type(name)?;
            }
            (_, b"attributes") => {
                parser.word();
                parser.expect(b'#')?;
                let group = self.groups.entry(parser.number()?).or_default();
                parser.expect(b'=')?;
                parser.expect(b'{')?;
                while !parser.eat(b'}') {
                    parser.function_attribute(group, drop)?;
                }
            }
            (_, b"module") => {
                parser.word();
                parser.expect_word("asm")?;
                let line = (parser.position(), parser.string()?);
                self.module().assembly.push(line);
            }
            (b'$', _) => {
                parser.name(1)?;
                parser.expect(b'=')?;
                parser.expect_word("comdat")?;
                parser.word();
            }
            (b'^', _) | (_, b"uselistorder" | b"uselistorder_bb" | b"deplibs") => parser.skip_line(),
            (_, b"source_filename") => _ = header_line(parser, &mut Header::default())?,
            (_, b"target") => return parser.fail("the target must be given before anything else in the module"),
            _ => return parser.expected("a definition or declaration"),
        }
        Ok(())
    }

    fn metadata(&mut self) -> Result<()> {
        let (position, parser) = (self.parser.position(), &mut self.parser);
        if parser.peek_at(1).is_ascii_digit() {
            let node = parser.node_reference()?;
            parser.expect(b'=')?;
            let offset = parser.skip_node()?;
            if parser.index_mut().and_then(|index| index.nodes.insert(node.id, offset)).is_some() {
                return position.fail(format!("`!{}` is defined twice", node.id));
            }
            return Ok(());
        }
        let (Name::Text(name), mut nodes) = (parser.name(1)?, Vec::new()) else {
            return position.fail("expected a name");
        };
        b"=!{".iter().try_for_each(|&byte| parser.expect(byte))?;
        parser.list(b'}', |parser| parser.node_reference().map(|node| nodes.push((name.clone(), node))))?;
        self.module().named_metadata.append(&mut nodes);
        Ok(())
    }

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

    fn global(&mut self) -> Result<()> {
        let (symbol, parser) = (self.new_symbol()?, &mut self.parser);
        parser.expect(b'=')?;
        let (mut linkage, mut space, mut is_declaration, mut host_writes) = (Linkage::External, 0, false, false);
        let keyword = loop {
            match parser.peek_word() {
                b"addrspace" => space = parser.address_space()?,
                b"global" | b"constant" | b"alias" => break parser.word(),
                [] | b"ifunc" => return parser.expected("`global`, `constant` or `alias`"),
                _ => {
                    let word = parser.word();
                    linkage = linkage_named(word).unwrap_or(linkage);
                    is_declaration |= matches!(word, b"external" | b"extern_weak");
                    host_writes |= word == b"externally_initialized";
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
                if is_untyped { (Type::VOID, parser.expression(Type::VOID)?) } else { parser.typed_constant()? };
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
                is_managed: false,
                handle: None,
            })
        };
        while parser.eat(b',') {
            match (&mut definition, parser.peek()) {
                (_, b'!') => _ = parser.attachment()?,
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

    fn function(&mut self) -> Result<()> {
        let (has_body, mut header, mut linkage) =
            (self.parser.word() == b"define", FunctionHeader::default(), Linkage::External);
        while self.parser.peek() == b'!' {
            header.metadata.push(self.parser.attachment().map(|(name, node)| (name.into(), node))?);
        }
        header.result = self.parser.result_attributes(|word| {
            linkage = linkage_named(word).unwrap_or(linkage);
            header.is_kernel |= word.ends_with(b"_kernel");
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
            );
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
