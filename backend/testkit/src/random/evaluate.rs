//! Runs a program by the reference semantics, which gives its expected output and removes the flags that do not hold.
//!
//! The generator must make only defined programs, so a panic here is a fault in this crate.

use num_traits::Signed;

use super::program::*;
use super::warp;
use crate::reference::{Type, Value, evaluate, flag_holds, update};

/// An address is the number of an object above an offset of this many bits.
const OFFSET_BITS: u32 = 32;

pub fn run(program: &Program) -> Vec<u8> {
    let mut machine = Machine { program, objects: Vec::new() };
    for global in &program.globals {
        machine.allocate(global.initializer.as_ref().map_or(vec![0; global.size as usize], Value::to_bytes));
    }
    let output_size = (program.threads * program.output_size) as usize;
    let arguments = [machine.allocate(program.input.clone()), machine.allocate(vec![0u8; output_size])];
    let kernel = program.functions.last().expect("a program has a kernel");
    let mut threads: Vec<Frame> =
        (0..program.threads).map(|thread| Frame::new(kernel, thread, arguments.to_vec())).collect();
    loop {
        let waiting: Vec<Option<&Instruction>> = threads.iter_mut().map(|frame| machine.advance(frame).err()).collect();
        if waiting.iter().all(Option::is_none) {
            return machine.read(&arguments[1], output_size as u32, 1);
        }
        meet(&mut threads, &waiting);
    }
}

/// Completes each warp operation whose members have all come, or else the barrier at which every thread waits.
fn meet(threads: &mut [Frame], waiting: &[Option<&Instruction>]) {
    let is_at = |thread: usize, instruction: &Instruction| {
        waiting[thread].is_some_and(|other| std::ptr::eq(other, instruction))
    };
    let operands: Vec<Vec<u32>> = (threads.iter().zip(waiting))
        .map(|(frame, at)| {
            at.iter().flat_map(|at| &at.operands).map(|operand| frame.get(operand).to_u64() as u32).collect()
        })
        .collect();
    let mut has_progressed = false;
    for (thread, instruction) in waiting.iter().enumerate().filter_map(|(thread, at)| Some((thread, (*at)?))) {
        let (lane, first) = (thread % WARP_SIZE as usize, thread / WARP_SIZE as usize * WARP_SIZE as usize);
        let result = match instruction.action {
            Action::Warp(name) if warp::lanes(operands[thread][0]).all(|lane| is_at(first + lane, instruction)) => {
                instruction
                    .result
                    .as_ref()
                    .map(|local| Value::splat(&local.ty, warp::evaluate(name, lane, &operands[first..])))
            }
            Action::Barrier if (0..waiting.len()).all(|other| is_at(other, instruction)) => None,
            _ => continue,
        };
        threads[thread].finish(instruction, result);
        has_progressed = true;
    }
    assert!(has_progressed, "the program deadlocks");
}

fn address_of(object: usize, ty: &Type) -> Value {
    Value::splat(ty, (object as u64) << OFFSET_BITS)
}

struct Frame<'p> {
    function: &'p Function,
    thread: u32,
    locals: Vec<Option<Value>>,
    block: usize,
    next: usize,
}

impl<'p> Frame<'p> {
    fn new(function: &'p Function, thread: u32, arguments: Vec<Value>) -> Self {
        let mut frame = Frame { function, thread, locals: vec![None; function.local_count], block: 0, next: 0 };
        frame.enter(0, arguments);
        frame
    }

    fn enter(&mut self, block: usize, arguments: Vec<Value>) {
        for (local, value) in self.function.blocks[block].parameters.iter().zip(arguments) {
            self.locals[local.id] = Some(value);
        }
        (self.block, self.next) = (block, 0);
    }

    fn get(&self, operand: &Operand) -> Value {
        match operand {
            Operand::Local(local) => self.locals[local.id].clone().expect("a definition dominates its uses"),
            Operand::Constant(value) => value.clone(),
            Operand::Poison(ty) => Value::splat(ty, 0),
            Operand::Global(index, _) | Operand::Function(index) => address_of(*index, operand.ty()),
        }
    }

    fn get_all(&self, operands: &[Operand]) -> Vec<Value> {
        operands.iter().map(|operand| self.get(operand)).collect()
    }

    fn finish(&mut self, instruction: &Instruction, result: Option<Value>) {
        if let Some(local) = &instruction.result {
            self.locals[local.id] = result;
        }
        self.next += 1;
    }
}

struct Machine<'p> {
    program: &'p Program,
    objects: Vec<Object>,
}

struct Object {
    /// Nothing for a byte that has no value yet.
    bytes: Vec<Option<u8>>,
    /// How many of them may be accessed, which lifetime markers change.
    live: usize,
}

impl<'p> Machine<'p> {
    fn allocate(&mut self, bytes: impl IntoIterator<Item: Into<Option<u8>>>) -> Value {
        let bytes: Vec<_> = bytes.into_iter().map(Into::into).collect();
        self.objects.push(Object { live: bytes.len(), bytes });
        address_of(self.objects.len() - 1, &Type::pointer(GENERIC))
    }

    fn object(&mut self, pointer: &Value) -> &mut Object {
        &mut self.objects[(pointer.to_u64() >> OFFSET_BITS) as usize]
    }

    fn accessed(&mut self, pointer: &Value, size: u32, align: u32) -> &mut [Option<u8>] {
        assert_eq!(pointer.to_u64() % u64::from(align), 0, "an access is as aligned as it says");
        let Object { bytes, live } = self.object(pointer);
        &mut bytes[..*live][pointer.to_u64() as u32 as usize..][..size as usize]
    }

    fn read(&mut self, pointer: &Value, size: u32, align: u32) -> Vec<u8> {
        self.accessed(pointer, size, align).iter().map(|byte| byte.expect("what is read was written")).collect()
    }

    fn write(&mut self, pointer: &Value, bytes: &[u8], align: u32) {
        self.accessed(pointer, bytes.len() as u32, align)
            .iter_mut()
            .zip(bytes)
            .for_each(|(to, &byte)| *to = Some(byte));
    }

    fn load(&mut self, pointer: &Value, ty: &Type, access: &Access) -> Value {
        Value::from_bytes(ty, &self.read(pointer, ty.bytes(), access.align))
    }

    fn store(&mut self, pointer: &Value, value: &Value, access: &Access) {
        self.write(pointer, &value.to_bytes(), access.align);
    }

    /// Runs to the function's result, or else to an instruction that needs other threads.
    fn advance(&mut self, frame: &mut Frame<'p>) -> Result<Option<Value>, &'p Instruction> {
        loop {
            let block = &frame.function.blocks[frame.block];
            while let Some(instruction) = block.instructions.get(frame.next) {
                let result = self.execute(frame, instruction)?;
                frame.finish(instruction, result);
            }
            let edge = match &block.terminator {
                Terminator::Unreachable => unreachable!("the program reaches `unreachable`"),
                Terminator::Return(value) => return Ok(value.as_ref().map(|value| frame.get(value))),
                Terminator::Jump(edge) => edge,
                Terminator::Branch(condition, edges) => &edges[usize::from(frame.get(condition).to_u64() == 0)],
                Terminator::Switch { value, cases, default } => {
                    let value = frame.get(value);
                    cases.iter().find(|(case, _)| *case == value).map_or(default, |(_, edge)| edge)
                }
            };
            frame.enter(edge.block, frame.get_all(&edge.arguments));
        }
    }

    fn execute(&mut self, frame: &Frame<'p>, instruction: &'p Instruction) -> Result<Option<Value>, &'p Instruction> {
        let operands = frame.get_all(&instruction.operands);
        let ty = || &instruction.result.as_ref().expect("the action has a result").ty;
        Ok(Some(match (&instruction.action, &operands[..]) {
            (Action::Barrier | Action::Warp(_), _) => return Err(instruction),
            (Action::ThreadIndex, []) => Value::splat(ty(), frame.thread),
            (Action::Compute(name), _) => compute(name, &operands, ty(), &mut instruction.flags.borrow_mut()),
            (Action::Offset(element), [base, index]) => {
                let offset = index.to_signed() * element.bytes();
                instruction.flags.borrow_mut().retain(|&flag| flag != "nuw" || !offset.is_negative());
                let pointer = Value::splat(ty(), offset + base.to_u64());
                assert!(pointer.to_u64() as u32 as usize <= self.object(&pointer).bytes.len(), "it is in bounds");
                pointer
            }
            (Action::Allocate(allocated), []) => self.allocate(vec![None; allocated.bytes() as usize]),
            (Action::Mark(marker), [size, pointer]) => {
                let Object { bytes, live } = self.object(pointer);
                bytes.fill(None);
                *live = if *marker == Marker::Start { size.to_u64().min(bytes.len() as u64) as usize } else { 0 };
                return Ok(None);
            }
            (Action::Load(access), [pointer]) => self.load(pointer, ty(), access),
            (Action::Store(access), [value, pointer]) => {
                self.store(pointer, value, access);
                return Ok(None);
            }
            (Action::Update(operation, access), [pointer, value]) => {
                let old = self.load(pointer, ty(), access);
                let new = update(operation, &old, value).expect("the reference has each update");
                self.store(pointer, &new, access);
                old
            }
            (Action::CompareExchange(access), [pointer, expected, replacement]) => {
                let old = self.load(pointer, &expected.ty, access);
                self.store(pointer, if old == *expected { replacement } else { &old }, access);
                Value { ty: ty().clone(), lanes: vec![old.lanes[0].clone(), (old == *expected).into()] }
            }
            (&Action::Fill(name, align), [to, from, length]) => {
                let length = length.to_u64() as u32;
                let bytes = match name {
                    "memset" => from.to_bytes().repeat(length as usize),
                    _ => self.read(from, length, align),
                };
                self.write(to, &bytes, align);
                return Ok(None);
            }
            (Action::Call(signature), [callee, arguments @ ..]) => {
                let function = &self.program.functions[(callee.to_u64() >> OFFSET_BITS) as usize];
                let pass = |(formal, actual): (&Parameter, &Value)| match formal.is_by_value {
                    true => {
                        let copy = self.read(actual, BY_VALUE_SIZE, 1);
                        self.allocate(copy)
                    }
                    false => actual.clone(),
                };
                let arguments = signature.parameters.iter().zip(arguments).map(pass).collect();
                return self.advance(&mut Frame::new(function, frame.thread, arguments));
            }
            _ => unreachable!("an action has the wrong number of operands"),
        }))
    }
}

fn compute(name: &str, operands: &[Value], ty: &Type, flags: &mut Vec<&str>) -> Value {
    let operands: Vec<&Value> = operands.iter().collect();
    let result = evaluate(name, &operands, ty).unwrap_or_else(|error| panic!("{name} of {operands:?}: {error:?}"));
    flags.retain(|&flag| match flag {
        IN_RANGE => evaluate(plain_conversion(name), &operands, ty).is_ok(),
        _ => flag_holds(flag, name, &operands, &result),
    });
    result
}
