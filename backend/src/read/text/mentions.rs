//! The symbols in a body, found from its tokens alone.

use super::{Access, Name, Parser};
use crate::ir::Symbol;
use crate::read::builder::is_intrinsic;
use crate::read::{LazyModule, Mention};
use crate::support::diagnostic::Result;

pub fn mentions(module: &LazyModule, function: Symbol, visit: &mut dyn FnMut(Mention)) -> Result<()> {
    let Some(body) = module[function].function().and_then(|header| header.body) else { return Ok(()) };
    let mut parser = Parser::new(Access::Scanned(module), module[function].source, body.start);
    while parser.offset < body.start + body.weight {
        match parser.peek() {
            b'"' => _ = parser.string()?,
            b'@' => {
                let (position, name) = (parser.position(), parser.name(1)?);
                // An intrinsic needs no declaration.
                if matches!(&name, Name::Text(text) if is_intrinsic(module.target, text)) {
                    continue;
                }
                let symbol = module.linked(parser.symbol(name, position)?);
                visit(if parser.peek() == b'(' { Mention::Call(symbol) } else { Mention::Address(symbol) });
            }
            b'%' => {
                let name = parser.name(1)?;
                // A type's name before a bracket starts a function type.
                if parser.peek() == b'(' && !parser.index().types.contains_key(&name) {
                    visit(Mention::UnknownCall);
                }
            }
            _ if parser.eat_word("asm") => visit(Mention::UnknownCall),
            _ => {
                let length = parser.peek_word().len().max(1);
                parser.advance(length);
            }
        }
    }
    Ok(())
}
