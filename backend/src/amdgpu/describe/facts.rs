//! The functions of values that look at the module, a kernel or an argument.

use rustc_hash::FxHashMap;
use tdgen_rules::{Kind, Type};

use super::group_memory::{self, GroupMemory};
use super::kernel::{Argument, Kernel};
use super::nodes::Nodes;
use crate::amdgpu::Value;
use crate::amdgpu::tables::{Dialect, Format, Function};
use crate::amdgpu::target::Gpu;
use crate::analysis::users;
use crate::analysis::users::Users;
use crate::ir::{Linkage, Symbol};
use crate::read::LazyModule;
use crate::support::diagnostic::{Result, show};

#[derive(Clone, Copy, Default)]
pub struct Scope<'s, 'm> {
    pub kernel: Option<&'s Kernel<'m>>,
    pub argument: Option<&'s Argument<'m>>,
}

pub struct Facts<'m> {
    pub module: &'m LazyModule<'m>,
    pub target: &'m Gpu,
    pub nodes: Nodes<'m>,
    dialect: &'static Dialect,
    users: Users,
    group_memory: FxHashMap<Symbol, GroupMemory>,
}

impl<'m> Facts<'m> {
    pub fn new(
        format: &Format,
        module: &'m LazyModule<'m>,
        dialect: &'static Dialect,
        target: &'m Gpu,
    ) -> Result<Self> {
        let nodes = Nodes::new(module, format.tolerates_short_lists);
        let conventions = target.tables.conventions;
        let needs_users = |symbol| {
            let is_internal_kernel = module[symbol].linkage == Linkage::Internal && users::is_kernel(module, symbol);
            is_internal_kernel || group_memory::is_group_variable(conventions, module, symbol)
        };
        let space = conventions.group_space;
        let users = if module.symbols().any(needs_users) { users::find(module, space)? } else { Users::default() };
        Ok(Facts {
            module,
            target,
            nodes,
            dialect,
            group_memory: group_memory::of_kernels(conventions, module, &users),
            users,
        })
    }

    /// A function's first operand, if it has one, is the name of what it asks for.
    pub fn fact(&self, function: Function, operands: &[Value], scope: Scope<'_, 'm>) -> Result<Option<Value>> {
        let name = operands.first().and_then(Value::as_text).unwrap_or_default();
        let count = operands.get(1).and_then(Value::as_unsigned).unwrap_or_default() as usize;
        Ok(Some(match function {
            Function::Version => u64::from(self.target.version.number).into(),
            Function::TargetId => Value::string(self.target.id()),
            Function::HasModuleMetadata => (!self.nodes.named(name).is_empty()).into(),
            Function::ModuleNumbers => return self.nodes.module_numbers(name, count),
            Function::ModuleStrings => self.nodes.module_strings(name)?,
            _ => {
                let Some(kernel) = scope.kernel else { return Ok(None) };
                return match function {
                    Function::AttributeNumbers => attribute_numbers(kernel, name, Some(count)),
                    Function::MetadataNumbers => self.nodes.numbers(kernel, name, count),
                    Function::MetadataType => self.nodes.type_hint(kernel, name),
                    Function::MetadataSymbol => self.nodes.symbol_in(kernel, name, &operands[1]),
                    _ => self.kernel_fact(function, name, kernel, scope.argument),
                };
            }
        }))
    }

    fn kernel_fact(
        &self,
        function: Function,
        name: &str,
        kernel: &Kernel<'m>,
        argument: Option<&Argument>,
    ) -> Result<Option<Value>> {
        let memory = || self.group_memory.get(&kernel.symbol).copied().unwrap_or_default();
        Ok(Some(match function {
            Function::IsKernel => kernel.header.is_kernel.into(),
            Function::IsReachable => {
                (kernel.global.linkage != Linkage::Internal || self.users.contains_key(&kernel.symbol)).into()
            }
            Function::KernelName => Value::string(kernel.name()),
            Function::Feature => self.target.has_feature(kernel.header, kernel.processor, name).into(),
            Function::Attribute => return Ok(kernel.header.attributes.string(name).map(Value::string)),
            Function::HasMetadata => Nodes::attached(kernel, name).is_some().into(),
            Function::ExplicitSize => kernel.size.into(),
            Function::ExplicitAlignment => kernel.alignment.into(),
            Function::GroupSegmentSize => {
                let laid_out = attribute_numbers(kernel, self.target.tables.conventions.group_size_attribute, None)?;
                let laid_out = laid_out.and_then(|sizes| sizes.items().first()?.as_unsigned());
                memory().segment_size(laid_out).into()
            }
            Function::ReachesDynamicGroupMemory => memory().dynamic_alignment.is_some().into(),
            Function::HasArgumentIn => {
                let mut types = self.module.signature(kernel.symbol).parameters.iter();
                types.any(|&ty| self.space(ty) == Some(name)).into()
            }
            _ => return argument.map_or(Ok(None), |argument| self.argument_fact(function, name, kernel, argument)),
        }))
    }

    fn argument_fact(
        &self,
        function: Function,
        name: &str,
        kernel: &Kernel<'m>,
        argument: &Argument,
    ) -> Result<Option<Value>> {
        let (index, ty, parameter) = match (function, argument.parameter) {
            (Function::Offset, _) => return Ok(Some(argument.offset.into())),
            (Function::Size, _) => return Ok(Some(argument.size.into())),
            (Function::Alignment, _) => return Ok(Some(argument.alignment.into())),
            (_, None) => return Ok(None),
            (_, Some(parameter)) => parameter,
        };
        // A fat pointer that has been split no longer has a pointer's attributes.
        let has_attributes = ty.is_pointer() || parameter.attributes.by_reference.is_some();
        let attributes = if has_attributes { parameter.attributes } else { Default::default() };
        Ok(match function {
            Function::ArgumentString => self.nodes.argument_string(kernel, name, index)?,
            Function::ArgumentNumber => self.nodes.argument_number(kernel, name, index)?,
            Function::ArgumentName => (!parameter.name.is_empty()).then(|| Value::string(&*parameter.name)),
            Function::IsPointer => Some(ty.is_pointer().into()),
            Function::Space => self.space(ty).map(Value::from),
            Function::PointeeAlignment => attributes.alignment.map(Value::from),
            Function::Scalar => {
                Some(scalar(self.module, parameter.pointee.filter(|_| ty.kind() == Kind::Pointer).unwrap_or(ty)))
            }
            Function::IsNoAlias => Some(attributes.no_alias.into()),
            Function::IsReadOnly => Some(attributes.read_only.into()),
            Function::IsWriteOnly => Some(attributes.write_only.into()),
            _ => None,
        })
    }

    fn space(&self, ty: Type) -> Option<&'static str> {
        ty.is_pointer().then(|| self.dialect.spaces.get(ty.space() as usize).copied())?
    }
}

/// As IR spells it, without its lanes or address space.
pub fn scalar(module: &LazyModule, ty: Type) -> Value {
    match ty.kind() {
        Kind::Pointer => "ptr".into(),
        _ => Value::string(module.types.show(if ty.is_vector() { ty.element() } else { ty })),
    }
}

fn attribute_numbers(kernel: &Kernel, name: &str, count: Option<usize>) -> Result<Option<Value>> {
    let Some(text) = kernel.header.attributes.string(name) else { return Ok(None) };
    let number =
        |digits: &[u8]| str::from_utf8(digits).ok()?.trim().parse::<u32>().ok().map(u64::from).map(Value::from);
    match text.split(|&byte| byte == b',').map(number).collect::<Option<Vec<Value>>>() {
        Some(numbers) if count.is_none_or(|count| count == numbers.len()) => Ok(Some(Value::List(numbers))),
        _ => {
            let form = vec!["NUMBER"; count.unwrap_or(1)].join(",");
            kernel.global.position.fail(format!("\"{name}\" must be \"{form}\", not \"{}\"", show(text)))
        }
    }
}
