//! Memory in a chosen space, which a kernel fills from an input and copies to an output.

use fastrand::Rng;
use testkit::reference::{Scalar, Type, Value};

use crate::kernel::Kernel;
use crate::types::in_ir;

pub const GENERIC: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const SHARED: u32 = 3;
pub const CONSTANT: u32 = 4;
pub const LOCAL: u32 = 5;
pub const TENSOR: u32 = 6;
pub const CLUSTER: u32 = 7;
pub const PARAMETER: u32 = 101;

pub struct Buffer {
    /// A type and an operand.
    pub pointer: String,
    pub size: usize,
    /// The same memory in the space that it is declared in.
    home: String,
    /// The contents of memory that the kernel cannot fill.
    fixed: Option<Vec<u8>>,
}

fn random_bytes(size: usize, rng: &mut Rng) -> Vec<u8> {
    (0..size).map(|_| rng.u8(..)).collect()
}

/// The address of `source` as a pointer whose origin the compiler cannot see. Both are a type and an operand.
pub fn hide(kernel: &mut Kernel, n: &str, source: &str, pointer: tdgen_rules::Type) -> String {
    let (written, bits) = (in_ir(pointer), in_ir(pointer.as_ints()));
    kernel.line(format!("%bits{n} = ptrtoint {source} to {bits}"));
    kernel.line(format!("%thread{n} = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"));
    kernel.line(format!("%is_first{n} = icmp eq i32 %thread{n}, 0"));
    kernel.line(format!("%hidden{n} = select i1 %is_first{n}, {bits} %bits{n}, {bits} 0"));
    kernel.line(format!("%buffer{n} = inttoptr {bits} %hidden{n} to {written}"));
    format!("{written} %buffer{n}")
}

impl Buffer {
    /// Memory in the space `home`, behind a pointer whose origin the compiler cannot see.
    pub fn declare(
        kernel: &mut Kernel,
        n: usize,
        home: u32,
        pointer: tdgen_rules::Type,
        size: usize,
        is_invariant: bool,
        rng: &mut Rng,
    ) -> Buffer {
        let fixed = (is_invariant || [CONSTANT, PARAMETER].contains(&home)).then(|| random_bytes(size, rng));
        let mut buffer = Buffer { pointer: String::new(), size, home: String::new(), fixed };
        let (ty, space) = (buffer.ty(), if [CLUSTER, TENSOR].contains(&home) { SHARED } else { home });
        let name = match space {
            LOCAL | PARAMETER => {
                match &buffer.fixed {
                    Some(bytes) => {
                        kernel.parameters.push((format!("ptr byval({ty}) align 32 %memory{n}"), bytes.clone()))
                    }
                    None => kernel.line(format!("%memory{n} = alloca {ty}, align 32")),
                }
                kernel.line(format!("%home{n} = addrspacecast ptr %memory{n} to ptr addrspace({space})"));
                format!("%home{n}")
            }
            _ => {
                let contents =
                    buffer.fixed.as_ref().map_or("undef".into(), |bytes| Value::load(&ty, bytes).to_string());
                kernel.globals += &format!("@memory{n} = addrspace({space}) global {ty} {contents}, align 32\n");
                format!("@memory{n}")
            }
        };
        buffer.home = format!("ptr addrspace({space}) {name}");
        if !buffer.is_fixed() {
            let input = kernel.input(&ty);
            kernel.line(format!("store {ty} {input}, {}, align 32", buffer.home));
        }
        let (written, mut source) = (in_ir(pointer), buffer.home.clone());
        if space == PARAMETER {
            buffer.pointer = source;
            return buffer;
        }
        // A block's shared memory has the same address in its cluster.
        if pointer.space() == GENERIC {
            kernel.line(format!("%cast{n} = addrspacecast {source} to {written}"));
            source = format!("{written} %cast{n}");
        }
        buffer.pointer = hide(kernel, &n.to_string(), &source, pointer);
        buffer
    }

    pub fn ty(&self) -> Type {
        Type::Array(self.size as u32 / 8, Box::new(Type::Scalar(Scalar::Int(64))))
    }

    pub fn is_fixed(&self) -> bool {
        self.fixed.is_some()
    }

    pub fn contents(&self, rng: &mut Rng) -> Vec<u8> {
        self.fixed.clone().unwrap_or_else(|| random_bytes(self.size, rng))
    }

    pub fn read_back(&self, kernel: &mut Kernel) {
        if !self.is_fixed() {
            let name = format!("%after{}", kernel.outputs.len());
            kernel.line(format!("{name} = load {}, {}, align 32", self.ty(), self.home));
            kernel.output(&self.ty(), name);
        }
    }
}
