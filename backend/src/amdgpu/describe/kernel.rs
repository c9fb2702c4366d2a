//! Where a kernel's own arguments lie in its argument segment.

use tdgen_rules::Type;

use crate::amdgpu::tables::Processor;
use crate::amdgpu::target::Target;
use crate::diagnostic::Result;
use crate::ir::{FunctionHeader, Global, Module, Parameter, Symbol};
use crate::limits;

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

    pub fn lay_out(&mut self, module: &Module, target: &Target) -> Result<()> {
        let (types, position) = (&module.types, self.global.position);
        if self.name().is_empty() {
            return position.fail("a kernel needs a name for a runtime to launch it by");
        }
        self.processor = target.processor_of(self.header, position)?;
        let parameters = self.header.parameters.iter().zip(&module.signature(self.symbol).parameters).enumerate();
        for (index, (parameter, &ty)) in parameters.filter(|(_, (parameter, _))| !parameter.attributes.is_hidden) {
            let attributes = &parameter.attributes;
            let ty = attributes.by_reference.unwrap_or(ty);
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
