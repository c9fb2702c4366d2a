//! Where a kernel's own arguments lie in its argument segment.

use rustc_hash::FxHashMap;
use tdgen_rules::{Kind, Type};

use crate::amdgpu::tables::{FatPointer, Processor};
use crate::amdgpu::target::Gpu;
use crate::ir::{Aggregate, FunctionHeader, Global, Parameter, Symbol, Types};
use crate::read::LazyModule;
use crate::support::diagnostic::Result;
use crate::support::limits;

pub struct Kernel<'m> {
    pub symbol: Symbol,
    pub global: &'m Global<'m>,
    pub header: &'m FunctionHeader<'m>,
    pub processor: &'static Processor,
    pub arguments: Vec<Argument<'m>>,
    pub size: u64,
    pub alignment: u64,
}

pub struct Argument<'m> {
    pub offset: u64,
    pub size: u64,
    pub alignment: u64,
    /// Its index, the type that the segment holds, and its header. A hidden argument has none.
    pub parameter: Option<(usize, Type, &'m Parameter<'m>)>,
}

impl<'m> Kernel<'m> {
    pub fn new(symbol: Symbol, global: &'m Global, header: &'m FunctionHeader, processor: &'static Processor) -> Self {
        Kernel { symbol, global, header, processor, arguments: Vec::new(), size: 0, alignment: 1 }
    }

    pub fn name(&self) -> &'m [u8] {
        &self.global.name
    }

    pub fn lay_out(&mut self, module: &LazyModule, target: &Gpu, passed: &mut PassedTypes) -> Result<()> {
        let (types, position) = (&module.types, self.global.position);
        if self.name().is_empty() {
            return position.fail("a kernel needs a name for a runtime to launch it by");
        }
        self.processor = target.processor_of(self.header, position)?;
        let parameters = self.header.parameters.iter().zip(&module.signature(self.symbol).parameters).enumerate();
        for (index, (parameter, &ty)) in parameters.filter(|(_, (parameter, _))| !parameter.attributes.is_hidden) {
            let attributes = &parameter.attributes;
            let ty = attributes.by_reference.map_or_else(|| passed.of(target.tables.fat_pointers, types, ty), Ok);
            let ty = ty.or_else(|problem| position.fail(problem))?;
            if !types.is_sized(ty) {
                return position.fail(format!("a kernel cannot take `{}`, which has no size", types.show(ty)));
            }
            let alignment = attributes.by_reference.and(attributes.alignment).unwrap_or_else(|| types.alignment(ty));
            let (offset, size) = (self.size.next_multiple_of(alignment), types.size(ty));
            self.arguments.push(Argument { offset, size, alignment, parameter: Some((index, ty, parameter)) });
            (self.size, self.alignment) = (offset + size, self.alignment.max(alignment));
            if self.size > limits::TYPE_BYTES {
                return position.fail("the arguments are too large for any segment");
            }
        }
        Ok(())
    }
}

/// The types that values are passed as, in which each fat pointer is split. Aggregates may share their parts.
#[derive(Default)]
pub struct PassedTypes(FxHashMap<Type, Type>);

impl PassedTypes {
    fn of(&mut self, fat_pointers: &[FatPointer], types: &Types, ty: Type) -> std::result::Result<Type, String> {
        if let Some(&passed) = self.0.get(&ty) {
            return Ok(passed);
        }
        let passed = types.intern(match types.aggregate(ty) {
            Some(&Aggregate::Array { element, count }) => {
                Aggregate::Array { element: self.of(fat_pointers, types, element)?, count }
            }
            Some(&Aggregate::Struct { ref fields, is_packed }) => {
                let fields = fields.iter().map(|&field| self.of(fat_pointers, types, field));
                Aggregate::Struct { fields: fields.collect::<std::result::Result<_, _>>()?, is_packed }
            }
            _ => {
                let fat = fat_pointers.iter().find(|fat| ty.kind() == Kind::Pointer && ty.space() == fat.space);
                let Some(fat) = fat else { return Ok(ty) };
                let parts = [types.layout.pointer(fat.resource_space), Type::int(fat.offset_bits)];
                Aggregate::Struct { fields: parts.map(|part| part.with_lanes(ty.lanes())).into(), is_packed: false }
            }
        })?;
        self.0.insert(ty, passed);
        Ok(passed)
    }
}
