//! The module's directives, and declarations of functions and variables.

use super::cursor::Cursor;
use super::lexer::Token;
use super::{Alias, Function, Signature, Source, Variable};
use crate::code::Layout;
use crate::error::{Error, Result, invalid};
use crate::memory::Space;
use crate::types::Type;

const LARGEST_ALIGNMENT: u64 = 1 << 30;

/// What the names of one declaration have in common.
#[derive(Clone, Copy)]
struct Qualifiers {
    space: Option<Space>,
    ty: Type,
    vector_length: u32,
    align: Option<u64>,
    pointee: Option<Space>,
}

impl<'a> Cursor<'a> {
    pub fn source(&mut self) -> Result<Source<'a>> {
        if !self.eat_dotted("version") {
            return Err(self.expected("`.version`"));
        }
        self.advance();
        let mut source = Source { address_bits: 32, ..Source::default() };
        while self.peek() != Token::End {
            let line = self.line();
            if self.eat_dotted("file") {
                source.files.push(self.file()?);
            } else if self.eat_dotted("section") {
                source.sections.push(self.section()?);
            } else if self.skip_annotation()? {
                continue;
            } else if self.eat_dotted("target") {
                let number = |name: &str| name.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok();
                source.processor = self.separated(Self::name)?.into_iter().find_map(number).unwrap_or(0);
            } else if self.eat_dotted("address_size") {
                source.address_bits = match self.count()? {
                    bits @ (32 | 64) => bits as u32,
                    _ => return Err(Error::invalid("the address size must be 32 or 64").at(line)),
                };
            } else if self.eat_dotted("alias") {
                let [name, target] = self.list_until(";", Self::name)?[..] else { invalid!("an alias has two names") };
                source.aliases.push(Alias { line, name, target });
            } else {
                let linkage = ["extern", "visible", "weak", "common"].into_iter().find(|word| self.eat_dotted(word));
                match self.peek() {
                    Token::Dotted("entry" | "func") => source.functions.push(self.function()?),
                    _ => source.variables.extend(self.variables(linkage == Some("extern"))?),
                }
            }
        }
        Ok(source)
    }

    /// Skips a directive that does not bear on execution, if one is next.
    pub fn skip_annotation(&mut self) -> Result<bool> {
        match self.peek() {
            Token::Dotted("loc" | "file") => self.skip_line(),
            Token::Dotted("pragma") => self.skip_past(";")?,
            Token::Dotted("section") => self.skip_past("}")?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn function(&mut self) -> Result<Function<'a>> {
        let line = self.line();
        let is_kernel = self.dotted() == Some("entry");
        let (name, signature) = self.signature()?;
        let (mut required_block, mut largest_block) = (None, None);
        while let Token::Dotted(directive) = self.peek() {
            if self.skip_annotation()? {
                continue;
            }
            match directive {
                "reqntid" => required_block = Some(self.dimensions()?),
                "maxntid" => largest_block = Some(self.dimensions()?),
                "minnctapersm" | "maxnctapersm" | "maxnreg" | "maxclusterrank" | "reqnctapercluster" => {
                    self.dimensions()?;
                }
                "noreturn" | "explicitcluster" | "blocksareclusters" => self.advance(),
                _ => return Err(self.expected("a function's body")),
            }
        }
        let body = if self.eat(";") { None } else { Some(self.block()?) };
        Ok(Function { line, name, is_kernel, signature, required_block, largest_block, body })
    }

    fn dimensions(&mut self) -> Result<[u32; 3]> {
        self.advance();
        let counts = self.separated(Self::count)?;
        Ok([0, 1, 2].map(|axis| counts.get(axis).map_or(1, |&count| count as u32)))
    }

    /// `(results) name (parameters)`, where either list may be absent.
    pub fn signature(&mut self) -> Result<(&'a str, Signature<'a>)> {
        let results = self.parameters()?;
        Ok((self.name()?, Signature { results, parameters: self.parameters()? }))
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'a>>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        self.list_until(")", |cursor| {
            let qualifiers = cursor.qualifiers()?;
            cursor.variable(qualifiers, false)
        })
    }

    pub fn variables(&mut self, is_extern: bool) -> Result<Vec<Variable<'a>>> {
        let qualifiers = self.qualifiers()?;
        self.list_until(";", |cursor| cursor.variable(qualifiers, is_extern))
    }

    fn qualifiers(&mut self) -> Result<Qualifiers> {
        let space = match self.peek() {
            Token::Dotted("reg") => None,
            Token::Dotted(word) if Space::from_name(word).is_some() => Space::from_name(word),
            _ => return Err(self.expected("a declaration")),
        };
        self.advance();
        let (mut ty, mut vector_length, mut align, mut describes_pointee) = (None, 1, None, false);
        let mut pointee = None;
        while let Some(word) = self.dotted() {
            match word {
                "v2" => vector_length = 2,
                "v4" => vector_length = 4,
                "ptr" => describes_pointee = true,
                "attribute" => self.skip_past(")")?,
                "align" => match self.count()? {
                    bytes if !bytes.is_power_of_two() || bytes > LARGEST_ALIGNMENT => {
                        invalid!("invalid alignment {bytes}")
                    }
                    _ if describes_pointee => {}
                    bytes => align = Some(bytes),
                },
                "texref" | "surfref" | "samplerref" => ty = Some(Type::untyped(64)),
                _ if describes_pointee && Space::from_name(word).is_some() => pointee = Space::from_name(word),
                _ if ty.is_none() && Type::from_name(word).is_some() => ty = Type::from_name(word),
                _ => invalid!("unknown type or qualifier `.{word}`"),
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        if ty == Type::PRED && space.is_some() {
            invalid!("only a register can be a predicate");
        }
        Ok(Qualifiers { space, ty, vector_length, align, pointee })
    }

    fn variable(&mut self, qualifiers: Qualifiers, is_extern: bool) -> Result<Variable<'a>> {
        let Qualifiers { space, ty, vector_length, align, pointee } = qualifiers;
        let (line, name) = (self.line(), self.name()?);
        let mut numbered = None;
        if self.eat("<") {
            numbered = Some(self.count()?);
            self.expect(">")?;
        }
        let is_unsized = self.peek() == Token::Punctuation("[") && self.peek_second() == Token::Punctuation("]");
        let mut lengths = Vec::new();
        while self.eat("[") {
            lengths.push(if is_unsized && lengths.is_empty() { 1 } else { self.count()? });
            self.expect("]")?;
        }
        if vector_length > 1 {
            lengths.push(vector_length.into());
        }
        let product = |lengths: &[u64]| lengths.iter().fold(1, |product: u64, &length| product.saturating_mul(length));
        let mut element_count = (!is_unsized).then(|| product(&lengths));
        let mut initializer = Vec::new();
        if self.eat("=") {
            let strides: Vec<u64> = (1..=lengths.len()).map(|level| product(&lengths[level..])).collect();
            self.initializer(0, &strides, &mut initializer)?;
            let given = initializer.last().map_or(0, |(index, _)| index.saturating_add(1));
            let whole_rows = given.checked_next_multiple_of(product(&lengths)).unwrap_or(0);
            if given > *element_count.get_or_insert(whole_rows) {
                invalid!("`{name}` has more initial values than elements");
            }
        }
        let size = element_count.map(|count| count.saturating_mul(ty.bytes()));
        let layout = Layout { size, align: align.unwrap_or(ty.bytes() * u64::from(vector_length)) };
        Ok(Variable { line, name, space, is_extern, pointee, ty, vector_length, layout, numbered, initializer })
    }
}
