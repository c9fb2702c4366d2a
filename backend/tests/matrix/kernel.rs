//! A module with one kernel, and what that must give for some inputs.

use std::fmt::Write;

use ptxrun::{Device, Launch, Module};
use testkit::reference::{Scalar, Type, Value};

/// Of each input and output.
const ALIGNMENT: usize = 32;
const FILLER: u8 = 0xa5;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Agreement {
    #[default]
    Bits,
    /// Any NaN stands for any other.
    Numbers,
    /// Either zero stands for the other, too.
    UnsignedZeros,
    Approximate,
}

pub struct Job {
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
}

/// The body finds its inputs in `%x0`, `%x1`..., and starts in the block `%entry`.
#[derive(Default)]
pub struct Kernel {
    pub globals: String,
    pub attributes: &'static str,
    /// Besides `%in` and `%out`, each with its bytes.
    pub parameters: Vec<(String, Vec<u8>)>,
    pub inputs: Vec<Type>,
    pub body: String,
    /// The operands that hold the outputs at the end of the body.
    pub outputs: Vec<(Type, String)>,
    pub jobs: Vec<Job>,
    pub agreement: Agreement,
    /// The reasons why it cannot be compiled. The error must give one of them.
    pub refusals: Vec<&'static str>,
    /// Words of the error that running it must give.
    pub trap: Option<&'static str>,
}

/// The offset of each, and then the total size.
fn offsets<'t>(types: impl Iterator<Item = &'t Type>) -> Vec<usize> {
    let ends = types.scan(0, |end, ty| {
        *end += ty.size().next_power_of_two().next_multiple_of(ALIGNMENT);
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

impl Kernel {
    pub fn line(&mut self, line: impl AsRef<str>) {
        _ = writeln!(self.body, "  {}", line.as_ref());
    }

    pub fn input(&mut self, ty: &Type) -> String {
        self.inputs.push(ty.clone());
        format!("%x{}", self.inputs.len() - 1)
    }

    pub fn output(&mut self, ty: &Type, operand: impl Into<String>) {
        self.outputs.push((ty.clone(), operand.into()));
    }

    pub fn ir(&self) -> String {
        let Kernel { globals, attributes, body, .. } = self;
        let parameters: String = self.parameters.iter().map(|(parameter, _)| format!(", {parameter}")).collect();
        let mut ir =
            format!("{globals}\ndefine ptx_kernel void @test(ptr %in, ptr %out{parameters}) {attributes} {{\nentry:\n");
        for (n, (ty, offset)) in self.inputs.iter().zip(offsets(self.inputs.iter())).enumerate() {
            let load = |ty: &Type| format!("load {ty}, ptr %in{n}, align {ALIGNMENT}");
            _ = writeln!(ir, "  %in{n} = getelementptr i8, ptr %in, i32 {offset}");
            _ = match *ty {
                // This leaves filler in the spare bits of its register.
                Type::Scalar(Scalar::Int(bits)) if bits == 8 || !bits.is_power_of_two() => {
                    let wider = Type::int(bits.next_power_of_two().max(32));
                    writeln!(ir, "  %wide{n} = {}\n  %x{n} = trunc {wider} %wide{n} to {ty}", load(&wider))
                }
                _ => writeln!(ir, "  %x{n} = {}", load(ty)),
            };
        }
        ir += body;
        for (n, ((ty, operand), offset)) in self.outputs.iter().zip(self.output_offsets()).enumerate() {
            _ = writeln!(ir, "  %out{n} = getelementptr i8, ptr %out, i32 {offset}");
            _ = writeln!(ir, "  store {ty} {operand}, ptr %out{n}, align {ALIGNMENT}");
        }
        ir + "  ret void\n}\n"
    }

    fn output_offsets(&self) -> Vec<usize> {
        offsets(self.outputs.iter().map(|(ty, _)| ty))
    }

    pub fn run(&self, ptx: &str) -> Result<(), String> {
        let module = Module::parse(ptx).map_err(|error| format!("bad PTX: {error}"))?;
        if self.jobs.is_empty() {
            return Err("there is no input to run it on".into());
        }
        self.jobs.iter().try_for_each(|job| {
            let inputs = || job.inputs.iter().map(Value::to_string).collect::<Vec<_>>().join("; ");
            self.run_job(&module, job).map_err(|problem| format!("{problem}, for the inputs {}", inputs()))
        })
    }

    fn run_job(&self, module: &Module, job: &Job) -> Result<(), String> {
        let output = match (self.launch(module, &job.inputs).map_err(|error| error.to_string()), self.trap) {
            (Err(error), Some(words)) if error.contains(words) => return Ok(()),
            (Ok(_), Some(_)) => return Err("it does not trap".into()),
            (output, _) => output?,
        };
        assert_eq!(job.outputs.len(), self.outputs.len());
        for ((expected, offset), (_, name)) in job.outputs.iter().zip(self.output_offsets()).zip(&self.outputs) {
            let found = Value::load(&expected.ty, &output[offset..]);
            if !self.agreement.holds(&found, expected) {
                return Err(format!("{name} is {found}, not {expected}"));
            }
        }
        Ok(())
    }

    /// What its first output is for some inputs.
    pub fn first_output(&self, module: &Module, inputs: &[Value]) -> Option<Value> {
        Some(Value::load(&self.outputs[0].0, &self.launch(module, inputs).ok()?))
    }

    fn launch(&self, module: &Module, inputs: &[Value]) -> Result<Vec<u8>, ptxrun::Error> {
        let places = offsets(self.inputs.iter());
        let mut input = vec![FILLER; places[self.inputs.len()]];
        for (value, offset) in inputs.iter().zip(places) {
            value.store(&mut input[offset..]);
            if let Type::Scalar(Scalar::Int(bits @ 2..)) = value.ty
                && bits % 8 != 0
            {
                input[offset + bits as usize / 8] |= 0xff << (bits % 8);
            }
        }
        let (mut device, size) = (Device::new(module), self.output_offsets()[self.outputs.len()]);
        let buffers = [device.allocate(&input)?, device.allocate(&vec![FILLER; size])?];
        let pointers = buffers.iter().map(|&buffer| device.pointer(buffer));
        let arguments: Vec<Vec<u8>> = pointers
            .chain(self.parameters.iter().map(|(_, bytes)| bytes.clone()))
            .filter(|bytes| !bytes.is_empty())
            .collect();
        device.launch("test", &Launch { step_limit: 50_000_000, ..Launch::linear(1, 1) }, &arguments)?;
        Ok(device.read(buffers[1], size)?.to_vec())
    }
}

impl Agreement {
    fn holds(self, found: &Value, expected: &Value) -> bool {
        match (self, found.ty.scalar()) {
            (Agreement::Bits, _) => found == expected,
            (Agreement::Approximate, Some(Scalar::Float(format))) => {
                let tolerance = 2f64.powi(2 - format.precision().min(17) as i32);
                let pairs = found.lanes.iter().zip(&expected.lanes).map(|(a, b)| (format.to_f64(a), format.to_f64(b)));
                pairs.into_iter().all(|(a, b)| (a - b).abs() <= tolerance * b.abs().max(1.0))
            }
            (Agreement::UnsignedZeros, Some(Scalar::Float(format))) => {
                let unsigned = |value: &Value| {
                    let mut value = value.clone();
                    let zeros =
                        value.lanes.iter_mut().filter(|lane| lane.trailing_zeros() == Some((format.bits() - 1).into()));
                    zeros.for_each(|zero| *zero = Default::default());
                    value
                };
                unsigned(found).agrees_with(&unsigned(expected))
            }
            _ => found.agrees_with(expected),
        }
    }
}
