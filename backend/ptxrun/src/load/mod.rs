//! A tree to a module that is ready to run: variables get addresses, and bodies become steps.

mod builder;
mod variables;

use rustc_hash::FxHashMap;

pub(crate) use builder::{Builder, Symbol};
pub(crate) use variables::{Constants, Image, literal_bits};

use crate::code::{Definition, Function};
use crate::debugger::{Breakpoint, Breakpoints, Debugger};
use crate::error::{Error, Result};
use crate::memory::{Arena, function_address};
use crate::{sass, syntax};

/// Buffers start at a multiple of this, so that their addresses do not depend on the variables before them.
const BUFFERS_ALIGNMENT: u64 = 1 << 29;

/// A parsed PTX module. Run it on a [`Device`](crate::Device).
pub struct Module {
    pub(crate) functions: Vec<Function>,
    pub(crate) image: Image,
    pub(crate) debugger: Option<Debugger>,
    kernels: Vec<Kernel>,
}

/// What a host must know to launch a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub name: String,
    /// The size of each parameter, in bytes.
    pub parameters: Vec<usize>,
    /// From `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// From `.maxntid`.
    pub largest_block: Option<[u32; 3]>,
    pub(crate) function: usize,
}

impl Kernel {
    fn new(source: &syntax::Function, function: usize) -> Kernel {
        let sizes = source.signature.parameters.iter().map(|parameter| parameter.layout.size.unwrap_or(0) as usize);
        Kernel {
            name: source.name.into(),
            parameters: sizes.collect(),
            required_block: source.required_block,
            largest_block: source.largest_block,
            function,
        }
    }
}

impl Module {
    /// Fails on bad syntax or declarations. A bad or unknown instruction fails only the launches that enter its
    /// function, or [`Module::check`].
    pub fn parse(text: &str) -> Result<Module> {
        Module::parse_after(text, None)
    }

    /// Each time that a thread comes to one of these lines from another, the variables that the module's DWARF describes
    /// there are printed, as if by the kernel.
    pub fn parse_with_breakpoints(text: &str, breakpoints: &[Breakpoint]) -> Result<Module> {
        Module::load(text, None, breakpoints)
    }

    /// Puts the global variables at higher addresses than what `earlier` holds.
    pub(crate) fn parse_after(text: &str, earlier: Option<&Arena>) -> Result<Module> {
        Module::load(text, earlier, &[])
    }

    fn load(text: &str, earlier: Option<&Arena>, breakpoints: &[Breakpoint]) -> Result<Module> {
        let source = syntax::parse(text)?;
        let numbered = (!breakpoints.is_empty()).then(|| Breakpoints::new(&source, breakpoints));
        let declared = distinct_functions(&source)?;
        let mut symbols: FxHashMap<&str, Symbol> = declared
            .iter()
            .enumerate()
            .map(|(index, function)| (function.name, Symbol::Function(function_address(index))))
            .collect();
        for alias in &source.aliases {
            let undeclared = || Error::invalid(format!("`{}` is not a function", alias.target)).at(alias.line);
            symbols.insert(alias.name, *symbols.get(alias.target).ok_or_else(undeclared)?);
        }
        let mut image = Image::new(source.address_bits, Constants::of(&source));
        if let Some(earlier) = earlier {
            image.global = earlier.following();
        }
        image.define_all(&source.variables, &mut symbols)?;

        let (mut functions, mut kernels) = (Vec::new(), Vec::new());
        for (index, function) in declared.into_iter().enumerate() {
            let definition = match &function.body {
                Some(body) => {
                    Definition::Body(Builder::new(&mut image, &symbols, numbered.as_ref()).build(function, body))
                }
                None => Definition::External,
            };
            if function.is_kernel && function.body.is_some() {
                kernels.push(Kernel::new(function, index));
            }
            functions.push(Function { name: function.name.into(), is_kernel: function.is_kernel, definition });
        }
        let debugger = numbered.map(|_| Debugger::new(&source, &functions, breakpoints)).transpose()?;
        Ok(Module { debugger, ..Module::new(functions, image, kernels)? })
    }

    /// Assembles the text with `ptxas -O3` for sm_90, so that launches run the machine code. The variables `PTXAS` and
    /// `NVDISASM` name the tools, which are otherwise sought on the path. An unknown instruction fails only the launches
    /// of its kernel, or [`Module::check`].
    pub fn assemble(text: &str) -> Result<Module> {
        let source = syntax::parse(text)?;
        let (functions, image) = sass::load(text)?;
        let index = |name| functions.iter().position(|function| function.is_kernel && function.name == name);
        let kernels = distinct_functions(&source)?.into_iter();
        let kernels = kernels.filter_map(|function| Some(Kernel::new(function, index(function.name)?))).collect();
        Module::new(functions, image, kernels)
    }

    fn new(functions: Vec<Function>, mut image: Image, kernels: Vec<Kernel>) -> Result<Module> {
        image.global.allocate(0, BUFFERS_ALIGNMENT)?;
        Ok(Module { functions, image, debugger: None, kernels })
    }

    /// The first bad or unknown instruction in any function.
    pub fn check(&self) -> Result<()> {
        self.functions.iter().try_for_each(|function| match &function.definition {
            Definition::Body(Err(error)) | Definition::Machine(Err(error)) => Err(error.clone()),
            _ => Ok(()),
        })
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    pub fn kernel(&self, name: &str) -> Result<&Kernel> {
        let kernel = self.kernels.iter().find(|kernel| kernel.name == name);
        kernel.ok_or_else(|| Error::invalid(format!("the module has no kernel `{name}`")))
    }

    /// The size of a generic address, in bytes.
    pub fn pointer_size(&self) -> usize {
        self.image.address_bits as usize / 8
    }
}

/// Each function once: its definition, or else its first declaration.
fn distinct_functions<'s, 'a>(source: &'s syntax::Source<'a>) -> Result<Vec<&'s syntax::Function<'a>>> {
    let (mut functions, mut indices) = (Vec::<&syntax::Function>::new(), FxHashMap::default());
    for function in &source.functions {
        let index = *indices.entry(function.name).or_insert(functions.len());
        match functions.get_mut(index) {
            None => functions.push(function),
            Some(_) if function.body.is_none() => {}
            Some(earlier) if earlier.body.is_none() => *earlier = function,
            Some(_) => return Err(Error::invalid(format!("`{}` is defined twice", function.name)).at(function.line)),
        }
    }
    Ok(functions)
}
