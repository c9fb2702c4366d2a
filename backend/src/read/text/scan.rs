//! The top level of a module. Bodies and metadata nodes are skipped.

use super::cursor::Cursor;
use super::{Access, Parser};
use crate::ir::{Attributes, Definition, Symbol};
use crate::read::{Header, LazyModule};
use crate::support::diagnostic::{Position, Result};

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
        header.layout_offset = cursor.offset;
        &mut header.layout
    };
    cursor.expect(b'=')?;
    *field = String::from_utf8_lossy(&cursor.string()?).into_owned();
    Ok(true)
}

/// Scans the module's last source.
pub fn scan(module: &mut LazyModule) -> Result<()> {
    let source = module.sources.len() as u16 - 1;
    let mut scanner = Scanner { parser: Parser::new(Access::Scanning(module), source, 0), uses: vec![] };
    while header_line(&mut scanner.parser, &mut Header::default())? {}
    while !scanner.parser.is_done() {
        scanner.entity()?;
    }
    let Scanner { mut parser, uses } = scanner;
    let symbols = parser.index().symbols.iter().map(|(name, &symbol)| (&parser.module()[symbol], name));
    let missing = symbols
        .filter(|(global, _)| matches!(global.definition, Definition::Missing))
        .min_by_key(|(global, _)| global.position);
    if let Some((global, name)) = missing {
        return global.position.fail(format!("`@{}` is not defined", name.show()));
    }
    let groups = parser.index_mut().map(|index| index.attribute_groups.clone()).unwrap_or_default();
    for (symbol, group) in uses {
        if let (Definition::Function(header), Some(attributes)) = (&mut module[symbol].definition, groups.get(&group)) {
            header.attributes.merge(attributes);
        }
    }
    Ok(())
}

pub(super) struct Scanner<'m, 'a> {
    pub parser: Parser<'m, 'a>,
    /// The attribute groups that functions have.
    pub uses: Vec<(Symbol, u64)>,
}

impl<'a> Scanner<'_, 'a> {
    pub fn module(&mut self) -> &mut LazyModule<'a> {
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
                let (number, mut group) = (parser.number()?, Attributes::default());
                parser.expect(b'=')?;
                parser.expect(b'{')?;
                while !parser.eat(b'}') {
                    parser.function_attribute(&mut group, drop)?;
                }
                if let Some(index) = parser.index_mut() {
                    index.attribute_groups.entry(number).or_default().merge(&group);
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
        let (name, mut nodes) = (parser.metadata_name(), Vec::new());
        if name.is_empty() {
            return position.fail("expected a name");
        }
        b"=!{".iter().try_for_each(|&byte| parser.expect(byte))?;
        parser.list(b'}', |parser| parser.node_reference().map(|node| nodes.push((name.into(), node))))?;
        self.module().named_metadata.append(&mut nodes);
        Ok(())
    }
}
