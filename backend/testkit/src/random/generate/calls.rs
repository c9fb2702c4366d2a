//! Device functions and calls to them. A function calls only those before it.

use super::Generator;
use super::emit::BOOL;
use crate::random::program::*;
use crate::reference::Type;

impl Generator<'_> {
    pub fn callees(&mut self) {
        let mut signature = self.signature();
        let most = if self.one_in(6) { 8 } else { 3 };
        for _ in 0..self.rng.u32(1..=most) {
            self.callee(signature.clone());
            if self.rng.bool() {
                signature = self.signature();
            }
        }
    }

    fn signature(&mut self) -> Signature {
        let pointer = |is_by_value| Parameter { ty: Type::pointer(GENERIC), is_by_value, attributes: "" };
        let mut parameters = vec![pointer(false), pointer(false), pointer(self.one_in(3))];
        for _ in 0..self.rng.u32(..4) {
            let ty = self.data_type(2);
            let is_narrow = ty == Type::int(ty.bits()) && ty.bits() < 32;
            let attributes = if is_narrow { self.choose(&["", "signext ", "zeroext "]) } else { "" };
            parameters.push(if self.one_in(6) {
                pointer(self.rng.bool())
            } else {
                Parameter { ty, is_by_value: false, attributes }
            });
        }
        self.rng.shuffle(&mut parameters[2..]);
        Signature { parameters, result: (!self.one_in(5)).then(|| self.data_type(2)) }
    }

    fn callee(&mut self, signature: Signature) {
        let result = signature.result.clone();
        self.scope.values = self.begin_function(signature);
        self.function.linkage = self.choose(&["", "internal "]);
        self.function.attributes = self.choose(&["", "noinline ", "noinline ", "alwaysinline "]);
        if self.one_in(4) {
            self.stack_object();
        }
        self.statements_left = 4;
        // The smallest functions find most of what a larger one has left in the compiler's tables.
        if self.one_in(4) {
            self.through_variable();
        } else {
            self.statements(4);
        }
        let result = result.map(|ty| self.variable(&ty));
        self.end_function(result);
    }

    pub fn call(&mut self) {
        let functions = &self.program.functions;
        let index = self.rng.usize(self.first_callee..functions.len());
        let signature = functions[index].signature.clone();
        let twin = (self.first_callee..functions.len())
            .find(|&other| other != index && functions[other].signature == signature);
        let mut operands = vec![Operand::Function(index), self.input.clone(), self.output.clone()];
        if let Some(twin) = twin.filter(|_| self.rng.bool()) {
            let condition = self.variable(&BOOL);
            operands[0] = self.select(&condition, &Operand::Function(index), &Operand::Function(twin));
        }
        operands.extend(signature.parameters[2..].iter().map(|parameter| self.operand(&parameter.ty)));
        let operands: Vec<&Operand> = operands.iter().collect();
        match signature.result.clone() {
            Some(ty) => {
                let result = self.emit(Action::Call(signature), &operands, &ty);
                self.define(result);
            }
            None => self.perform(Action::Call(signature), &operands),
        }
    }
}
