//! Builds functions, blocks and instructions.

use std::cell::RefCell;

use super::{Generator, Scope};
use crate::random::program::*;
use crate::reference::{BigInt, Scalar, Type, Value};

pub const BOOL: Type = Type::int(1);
pub const I8: Type = Type::int(8);
pub const I32: Type = Type::int(32);
pub const I64: Type = Type::int(64);

pub fn constant(ty: &Type, number: impl Into<BigInt>) -> Operand {
    Operand::Constant(Value::splat(ty, number))
}

/// The flags that an operation can carry.
fn possible_flags(name: &str) -> &'static [&'static str] {
    match name {
        "add" | "sub" | "mul" | "shl" | "trunc" => &["nuw", "nsw"],
        "udiv" | "sdiv" | "lshr" | "ashr" => &["exact"],
        "or" => &["disjoint"],
        "zext" | "uitofp" => &["nneg"],
        "llvm.fptosi.sat" | "llvm.fptoui.sat" => &[IN_RANGE],
        "fadd" | "fsub" | "fmul" | "fdiv" | "llvm.minimum" | "llvm.maximum" => &["nnan", "ninf"],
        _ if name.starts_with("icmp") => &["samesign"],
        _ => &[],
    }
}

impl Generator<'_> {
    /// Gives the parameters that follow the input and the output.
    pub fn begin_function(&mut self, signature: Signature) -> Vec<Operand> {
        let types: Vec<Type> = signature.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        (self.function, self.scope) = (Function { signature, ..Function::default() }, Scope::default());
        self.is_used.clear();
        self.block = self.new_block(&types);
        let parameters = self.parameters_of(self.block);
        (self.input, self.output) = (parameters[0].clone(), parameters[1].clone());
        parameters[2..].to_vec()
    }

    pub fn end_function(&mut self, result: Option<Operand>) {
        self.observe_unused(0);
        self.terminate(Terminator::Return(result));
        self.function.layout = self.layout(self.function.blocks.len(), 1);
        self.function.local_count = self.is_used.len();
        self.program.functions.push(std::mem::take(&mut self.function));
    }

    pub fn new_local(&mut self, ty: &Type) -> Local {
        self.is_used.push(false);
        Local { id: self.is_used.len() - 1, ty: ty.clone() }
    }

    pub fn new_block(&mut self, parameters: &[Type]) -> usize {
        let parameters = parameters.iter().map(|ty| self.new_local(ty)).collect();
        self.function.blocks.push(Block { parameters, ..Block::default() });
        self.function.blocks.len() - 1
    }

    pub fn parameters_of(&self, block: usize) -> Vec<Operand> {
        self.function.blocks[block].parameters.iter().cloned().map(Operand::Local).collect()
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.blocks[self.block].terminator = terminator;
    }

    fn push(&mut self, result: Option<Local>, action: Action, operands: &[&Operand], flags: &[&'static str]) {
        let flags = RefCell::new(flags.iter().copied().filter(|_| !self.one_in(3)).collect());
        let operands = operands.iter().map(|&operand| operand.clone()).collect();
        let is_allocation = matches!(action, Action::Allocate(_));
        let instructions = &mut self.function.blocks[if is_allocation { 0 } else { self.block }].instructions;
        instructions.insert(
            if is_allocation { 0 } else { instructions.len() },
            Instruction { result, action, operands, flags },
        );
    }

    /// Emits an instruction without a result.
    pub fn perform(&mut self, action: Action, operands: &[&Operand]) {
        self.push(None, action, operands, &[]);
    }

    pub fn emit(&mut self, action: Action, operands: &[&Operand], ty: &Type) -> Operand {
        let flags = match action {
            Action::Compute(name) => possible_flags(name),
            Action::Offset(_) => &["inbounds", "nuw"],
            _ => &[],
        };
        let result = self.new_local(ty);
        self.push(Some(result.clone()), action, operands, flags);
        Operand::Local(result)
    }

    pub fn compute(&mut self, name: &'static str, operands: &[&Operand], ty: &Type) -> Operand {
        self.emit(Action::Compute(name), operands, ty)
    }

    /// An operation whose result has the type of its first operand.
    pub fn apply(&mut self, name: &'static str, operands: &[&Operand]) -> Operand {
        self.compute(name, operands, operands[0].ty())
    }

    pub fn with_constant(&mut self, name: &'static str, value: &Operand, number: impl Into<BigInt>) -> Operand {
        self.apply(name, &[value, &constant(value.ty(), number)])
    }

    pub fn compare(&mut self, name: &'static str, a: &Operand, b: &Operand) -> Operand {
        self.compute(name, &[a, b], &a.ty().with_scalar(Scalar::Int(1)))
    }

    pub fn select(&mut self, condition: &Operand, a: &Operand, b: &Operand) -> Operand {
        self.compute("select", &[condition, a, b], a.ty())
    }

    /// Truncates, or extends with `zext` or `sext`.
    pub fn resize(&mut self, value: &Operand, extension: &'static str, ty: &Type) -> Operand {
        match value.ty().bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.compute(extension, &[value], ty),
            std::cmp::Ordering::Equal => value.clone(),
            std::cmp::Ordering::Greater => self.compute("trunc", &[value], ty),
        }
    }

    pub fn member(&mut self, whole: &Operand, index: usize) -> Operand {
        let name = if whole.ty().scalar().is_some() { "extractelement" } else { "extractvalue" };
        self.compute(name, &[whole, &constant(&I32, index)], &whole.ty().members()[index])
    }

    pub fn index(&mut self, base: &Operand, element: &Type, index: &Operand) -> Operand {
        self.emit(Action::Offset(element.clone()), &[base, index], base.ty())
    }

    pub fn offset(&mut self, base: &Operand, bytes: u32) -> Operand {
        if bytes == 0 { base.clone() } else { self.index(base, &I8, &constant(&I64, bytes)) }
    }

    pub fn load(&mut self, pointer: &Operand, ty: &Type, align: u32) -> Operand {
        self.emit(Action::Load(Access { align, ..Access::default() }), &[pointer], ty)
    }

    pub fn store(&mut self, value: &Operand, pointer: &Operand, align: u32) {
        self.perform(Action::Store(Access { align, ..Access::default() }), &[value, pointer]);
    }
}
