//! The type table. A type that the target lacks has no size, so it is an error only where it is used.

use std::ops::Range;

use tdgen_rules::Type;

use super::codes::types as code;
use super::record::{Fields, Record, bytes_of};
use super::stream::Block;
use crate::ir::{Aggregate, Signature, Types};
use crate::support::diagnostic::{Position, Result, show};
use crate::support::limits;
use crate::target::ty;

struct Definition {
    code: u64,
    fields: Range<usize>,
    name: Vec<u8>,
    position: Position,
}

#[derive(Default)]
pub struct TypeTable {
    definitions: Vec<Definition>,
    fields: Vec<u64>,
    types: Vec<Type>,
}

impl TypeTable {
    pub fn read(mut block: Block, types: &Types) -> Result<TypeTable> {
        let (mut table, mut record, mut name) = (TypeTable::default(), Record::default(), Vec::new());
        while block.next_record(&mut record)? {
            match record.code {
                code::COUNT => {}
                code::NAME => name = bytes_of(&record.fields),
                code => {
                    let fields = table.fields.len()..table.fields.len() + record.fields.len();
                    table.fields.extend_from_slice(&record.fields);
                    let name = std::mem::take(&mut name);
                    table.definitions.push(Definition { code, fields, name, position: record.position });
                }
            }
        }
        // A struct that a typed pointer leads back to is held by others before it is defined.
        let mut resolver = Resolver { table: &table, types, resolved: vec![None; table.definitions.len()] };
        table.types = (0..table.definitions.len()).map(|id| resolver.resolve(id, 0)).collect::<Result<_>>()?;
        Ok(table)
    }

    #[inline]
    pub fn next(&self, fields: &mut Fields) -> Result<Type> {
        fields.pick(&self.types, "type").copied()
    }

    fn fields_of(&self, id: u64, code: u64) -> Option<&[u64]> {
        let definition = self.definitions.get(id as usize).filter(|definition| definition.code == code)?;
        Some(&self.fields[definition.fields.clone()])
    }

    /// What a parameter of a function type points to, if it is a typed pointer.
    pub fn parameter_pointee(&self, function: u64, index: usize) -> Option<Type> {
        let pointer = *self.fields_of(function, code::FUNCTION)?.get(2 + index)?;
        self.types.get(*self.fields_of(pointer, code::TYPED_POINTER)?.first()? as usize).copied()
    }

    /// The same, through any number of typed pointers.
    pub fn innermost_pointee(&self, function: u64, index: usize) -> Option<Type> {
        let pointee = |&pointer: &u64| self.fields_of(pointer, code::TYPED_POINTER)?.first().copied();
        let outermost = pointee(self.fields_of(function, code::FUNCTION)?.get(2 + index)?);
        let innermost = std::iter::successors(outermost, pointee).take(limits::NESTING as usize).last()?;
        self.types.get(innermost as usize).copied()
    }
}

struct Resolver<'r> {
    table: &'r TypeTable,
    types: &'r Types,
    resolved: Vec<Option<Type>>,
}

impl Resolver<'_> {
    fn resolve(&mut self, id: usize, depth: u32) -> Result<Type> {
        let ty = self.resolved[id].map_or_else(|| self.decode(id, depth), Ok)?;
        self.resolved[id] = Some(ty);
        Ok(ty)
    }

    /// The types that the remaining fields number.
    fn members(&mut self, mut fields: Fields, depth: u32) -> Result<Box<[Type]>> {
        fields.rest.iter().map(|_| self.member(&mut fields, depth)).collect()
    }

    fn member(&mut self, fields: &mut Fields, depth: u32) -> Result<Type> {
        let id = fields.next()?;
        fields.look_up(&self.resolved, id, "type")?;
        if depth == limits::NESTING {
            return fields.position.fail(format!("a type holds itself, or more than {depth} levels"));
        }
        self.resolve(id as usize, depth + 1)
    }

    fn decode(&mut self, id: usize, depth: u32) -> Result<Type> {
        let (table, types) = (self.table, self.types);
        let Definition { code, fields, name, position } = &table.definitions[id];
        let mut fields = Fields { rest: &table.fields[fields.clone()], position: *position };
        let located = |made: std::result::Result<Type, String>| made.or_else(|problem| position.fail(problem));
        let intern = |aggregate| located(types.intern(aggregate));
        let lacking = |spelling: &str| intern(Aggregate::Unsized(spelling.into()));
        match *code {
            code::VOID => Ok(Type::VOID),
            code::LABEL => Ok(Type::LABEL),
            code::METADATA => Ok(Type::METADATA),
            code::TOKEN => Ok(Type::TOKEN),
            code::HALF => Ok(ty::F16),
            code::BFLOAT => Ok(ty::BF16),
            code::FLOAT => Ok(ty::F32),
            code::DOUBLE => Ok(ty::F64),
            code::FP128 => Ok(ty::F128),
            code::INTEGER => located(Types::integer(fields.next()?)),
            code::POINTER => Ok(types.layout.pointer(fields.address_space(fields.ahead(0))?)),
            code::TYPED_POINTER => Ok(types.layout.pointer(fields.address_space(fields.ahead(1))?)),
            code::ARRAY => {
                intern(Aggregate::Array { count: fields.next()?, element: self.member(&mut fields, depth)? })
            }
            code::VECTOR if fields.ahead(2) != 0 => lacking("<vscale x ...>"),
            code::VECTOR => located(Types::vector(fields.next()?, self.member(&mut fields, depth)?)),
            code::STRUCT | code::NAMED_STRUCT => {
                intern(Aggregate::Struct { is_packed: fields.next()? != 0, fields: self.members(fields, depth)? })
            }
            code::FUNCTION => intern(Aggregate::Function(Signature {
                is_variadic: fields.next()? != 0,
                result: self.member(&mut fields, depth)?,
                parameters: self.members(fields, depth)?,
            })),
            code::TARGET => located(types.target_type(name)),
            code::OPAQUE => lacking(&format!("%{}", show(name))),
            code::X86_FP80 => lacking("x86_fp80"),
            code::PPC_FP128 => lacking("ppc_fp128"),
            code::X86_MMX => lacking("x86_mmx"),
            code::X86_AMX => lacking("x86_amx"),
            code => lacking(&format!("<unknown type {code}>")),
        }
    }
}
