//! Module variables, each after those whose addresses it holds.

use std::io::Write;

use tdgen_rules::Type;

use super::initializers::{Address, Image};
use super::operands::write_constant;
use super::{SymbolNames, headers, write_number, write_offset};
use crate::ir::{Constant, Linkage, Module, Symbol, Types};
use crate::legalize::Requirements;
use crate::nvptx::abi;
use crate::support::diagnostic::{Result, show};
use crate::target::{Handle, Subtarget, capability, op};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    /// What it refers to is being printed.
    Started,
    /// One of those refers back to it, so it has had a declaration.
    Declared,
    Printed,
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub struct Variables<'v, 'a> {
    pub module: &'v Module<'a>,
    pub names: &'v SymbolNames<'a>,
    pub subtarget: Subtarget,
    pub required: &'v mut Requirements,
    pub out: &'v mut Vec<u8>,
}

impl<'v, 'a> Variables<'v, 'a> {
    pub fn print(&mut self, is_emitted: &[bool]) -> Result<()> {
        let module = self.module;
        let mut states = vec![State::Waiting; module.globals.len()];
        let wanted =
            module.symbols().filter(|&symbol| is_emitted[symbol.0 as usize] && module[symbol].variable().is_some());
        // A variable to start on, or with its image, one to finish.
        let mut stack: Vec<(Symbol, Option<Image>)> = wanted.map(|symbol| (symbol, None)).collect();
        stack.sort_by_key(|&(symbol, _)| std::cmp::Reverse(module[symbol].position));
        while let Some((symbol, image)) = stack.pop() {
            let state = &mut states[symbol.0 as usize];
            match (image, *state) {
                (Some(image), _) => {
                    let is_declared = std::mem::replace(state, State::Printed) == State::Declared;
                    // Only a visible variable can answer to a declaration.
                    let linkage =
                        Some(headers::linkage(module, symbol)).filter(|linkage| !linkage.is_empty() || !is_declared);
                    self.variable(symbol, linkage.unwrap_or(".visible "), &image, true)?;
                }
                (None, State::Waiting) => {
                    *state = State::Started;
                    let image = self.image(symbol)?;
                    let targets = image.relocations.iter().rev().filter_map(|relocation| relocation.address.symbol);
                    let targets: Vec<_> =
                        targets.filter(|&target| target != symbol && module[target].variable().is_some()).collect();
                    stack.push((symbol, Some(image)));
                    stack.extend(targets.into_iter().map(|target| (target, None)));
                }
                (None, State::Started) => {
                    *state = State::Declared;
                    self.variable(symbol, ".extern ", &self.image(symbol)?, false)?;
                }
                (None, _) => {}
            }
        }
        Ok(())
    }

    fn image(&self, symbol: Symbol) -> Result<Image<'v, 'a>> {
        let global = &self.module[symbol];
        let initializer = global.variable().and_then(|variable| variable.initializer.as_ref());
        let image = Image::of(self.module, global.ty, initializer.unwrap_or(&Constant::Zero));
        image.or_else(|problem| global.position.fail(format!("the initializer of `@{}` {problem}", show(&global.name))))
    }

    fn variable(&mut self, symbol: Symbol, mut linkage: &str, image: &Image, with_value: bool) -> Result<()> {
        let (global, types) = (&self.module[symbol], &self.module.types);
        let variable = global.variable().expect("only variables have images");
        let number = if global.space == self.module.target.conventions.generic {
            self.module.target.conventions.global
        } else {
            global.space
        };
        let Some(space) = self.module.target.space(number).filter(|space| space.holds_variables) else {
            return global.position.fail(format!("address space {number} cannot hold variables"));
        };
        self.module.check_layout(global.source, global.ty, &mut Default::default(), global.position)?;
        if variable.is_thread_local {
            return global.position.fail("the target has no thread-local variables");
        }
        if !space.initialized && !image.bytes.is_empty() {
            return global.position.fail(format!(
                "`@{}` is in {} memory, which cannot be initialized",
                show(&global.name),
                &space.suffix[1..]
            ));
        }
        if global.linkage == Linkage::Common
            && number == self.module.target.conventions.global
            && self.subtarget.has(capability::COMMON_LINKAGE)
        {
            linkage = ".common ";
        }
        _ = write!(self.out, "{linkage}{}", space.suffix);
        if let Some(handle) = variable.handle {
            return self.handle(symbol, handle, image);
        }
        if variable.is_managed {
            self.required.require(
                self.subtarget,
                capability::MANAGED_VARIABLES,
                "a managed variable",
                global.position,
            )?;
            self.out.extend(b" .attribute(.managed)");
        }
        let (size, pointer) =
            (types.size(global.ty) as usize, types.layout.pointer(self.module.target.conventions.generic));
        let width = pointer.bytes() as usize;
        let in_words = size.is_multiple_of(width)
            && image.relocations.iter().all(|at| at.bytes == width && at.offset.is_multiple_of(width));
        let scalar = abi::declaration(self.module.target, op::VARIABLE, global.ty)
            .filter(|_| types.is_sized(global.ty) && (in_words || image.relocations.is_empty()));
        let word = if in_words { pointer } else { Type::I8 };
        let (directive, unit) = match scalar {
            Some(scalar) => scalar,
            None if image.relocations.is_empty() => (".b8", Type::I8),
            None => abi::declaration(self.module.target, op::VARIABLE, word).unwrap_or((".b8", Type::I8)),
        };
        if !in_words && !image.relocations.is_empty() {
            self.required.require(
                self.subtarget,
                capability::ADDRESS_BYTES,
                "an address that is packed or cut in an initializer",
                global.position,
            )?;
        }
        let unstated = if global.is_defined() { Types::preferred_alignment } else { Types::alignment };
        _ = write!(
            self.out,
            " .align {} {directive} ",
            variable.alignment.unwrap_or_else(|| unstated(types, global.ty))
        );
        self.out.extend_from_slice(self.names.of(symbol));
        _ = match (scalar, size / unit.bytes() as usize) {
            (Some(_), _) => Ok(()),
            (None, 0) if !global.is_defined() => write!(self.out, "[]"),
            (None, count) => write!(self.out, "[{}]", count.max(1)),
        };
        if with_value && !image.bytes.is_empty() {
            self.out.extend(if scalar.is_some() { &b" = "[..] } else { b" = {" });
            self.values(image, unit);
            self.out.extend(scalar.is_none().then_some(b'}'));
        }
        self.out.extend(b";\n");
        Ok(())
    }

    /// A sampler's initializer has its settings in bit fields.
    fn handle(&mut self, symbol: Symbol, handle: &Handle, image: &Image) -> Result<()> {
        let global = &self.module[symbol];
        _ = write!(self.out, " {} ", handle.directive);
        self.out.extend_from_slice(self.names.of(symbol));
        if handle.has_fields && global.is_defined() {
            let (bits, mut settings) = (little_endian(&image.bytes), Vec::new());
            for field in self.module.target.sampler_fields {
                match field.values.get((bits >> field.shift & field.mask) as usize) {
                    Some(&"") => {}
                    Some(value) => settings.push(format!("{} = {value}", field.name)),
                    None => return global.position.fail(format!("the sampler {bits} has no valid `{}`", field.name)),
                }
            }
            _ = write!(self.out, " = {{ {} }}", settings.join(", "));
        }
        self.out.extend(b";\n");
        Ok(())
    }

    fn values(&mut self, image: &Image, unit: Type) {
        let (width, mut relocations) = (unit.bytes() as usize, image.relocations.iter().peekable());
        for (index, chunk) in image.bytes.chunks(width).enumerate() {
            if index > 0 {
                self.out.extend_from_slice(b", ");
            }
            relocations.next_if(|at| at.offset + at.bytes <= index * width);
            match relocations.peek().filter(|at| at.offset <= index * width) {
                Some(at) if width == 1 => {
                    _ = write!(self.out, "0x{:X}(", 0xffu64 << (8 * (index - at.offset)));
                    self.address(at.address);
                    self.out.push(b')');
                }
                Some(at) => self.address(at.address),
                None => {
                    let bits = little_endian(chunk);
                    if unit.is_int() || unit.is_pointer() {
                        write_number(self.out, bits)
                    } else {
                        write_constant(self.module.target, self.out, unit, bits)
                    }
                }
            }
        }
    }

    fn address(&mut self, Address { symbol, is_generic, offset }: Address) {
        let Some(symbol) = symbol else { return };
        let wraps = is_generic && self.module[symbol].variable().is_some();
        self.out.extend(if wraps { &b"generic("[..] } else { b"" });
        self.out.extend_from_slice(self.names.of(symbol));
        self.out.extend(wraps.then_some(b')'));
        write_offset(self.out, offset);
    }
}
