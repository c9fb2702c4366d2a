//! The machine that the rules run on. It prints each instruction as it comes to it.

use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::{Action, Machine, Query, Shape, Tables, Type, actions};

use crate::tables::{RegisterClass, TABLES};

/// An index of `Lowering::values`.
type Value = usize;

enum Form {
    /// A register or a constant, as it is printed.
    Operand(String),
    /// What holds a value that no register does, or the results of an operation that has several.
    Parts(Vec<Value>),
}

#[derive(Default)]
pub struct Lowering {
    values: Vec<(Type, Form)>,
    registers: usize,
    code: String,
    failure: Option<String>,
}

impl Lowering {
    pub fn finish(self) -> Result<String, String> {
        self.failure.map_or(Ok(self.code), Err)
    }

    pub fn spell(&self, value: Value) -> String {
        match &self.values[value].1 {
            Form::Operand(text) => text.clone(),
            Form::Parts(parts) => Vec::from_iter(parts.iter().map(|&part| self.spell(part))).join(":"),
        }
    }

    fn add(&mut self, ty: Type, form: Form) -> Value {
        self.values.push((ty, form));
        self.values.len() - 1
    }

    /// Keeps the first failure. What was asked for is then any value of its type.
    fn fail(&mut self, why: String, ty: Type) -> Value {
        self.failure.get_or_insert(why);
        self.undef(ty)
    }

    fn fresh_results(&mut self, query: Query) -> (Value, Vec<Value>) {
        let results = Vec::from_iter(self.result_types(query).into_iter().map(|ty| self.undef(ty)));
        (if let [only] = results[..] { only } else { self.compose(Type::TUPLE, &results) }, results)
    }

    fn print(&mut self, template: &[u8], results: &[Value], operands: &[Value]) {
        for piece in template::pieces(template) {
            self.code += &match piece {
                Piece::Text(text) => String::from_utf8_lossy(text).replace(" \t", " ").replace('\t', "  "),
                Piece::Blank(Blank::Result, index) => self.spell(results[usize::from(index)]),
                Piece::Blank(_, index) => self.spell(operands[usize::from(index)]),
            };
        }
    }
}

impl Machine<'static> for Lowering {
    type Value = Value;
    type Region = ();

    fn tables(&self) -> &'static Tables<'static> {
        &TABLES
    }

    fn apply(&mut self, query: Query, operands: &[Value]) -> Value {
        let rule = TABLES.lowering(query, |_| true).expect("the build has shown that some rule applies");
        match TABLES.rules[rule.index()].action {
            Action::Instruction(template) => {
                let (all, results) = self.fresh_results(query);
                self.print(TABLES.bytes(template), &results, operands);
                all
            }
            Action::Unsupported(reason) | Action::Todo(reason) => {
                let (name, ty) = (TABLES.name(query.op), query.types[0]);
                self.fail(format!("`{name}` on {ty:?}: {}", TABLES.str(reason)), Type::VOID);
                self.fresh_results(query).0
            }
            action => actions::perform(self, action, query, operands),
        }
    }

    fn undef(&mut self, ty: Type) -> Value {
        let form = match TABLES.shape(ty) {
            Shape::Register(class) => {
                self.registers += 1;
                Form::Operand(format!("{}{}", RegisterClass::ALL[usize::from(class)].prefix, self.registers - 1))
            }
            _ => Form::Parts(TABLES.parts(ty).into_iter().map(|part| self.undef(part)).collect()),
        };
        self.add(ty, form)
    }

    fn int(&mut self, ty: Type, value: i64) -> Value {
        let form = match TABLES.parts(ty)[..] {
            [] => Form::Operand((value as i32).to_string()),
            [holder] => Form::Parts(vec![self.int(holder, value)]),
            [half, ..] => Form::Parts(vec![self.int(half, value), self.int(half, value >> half.bits().min(63))]),
        };
        self.add(ty, form)
    }

    fn type_of(&self, value: Value) -> Type {
        self.values[value].0
    }

    fn compose(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.add(ty, Form::Parts(parts.to_vec()))
    }

    fn part(&mut self, whole: Value, index: usize, _: Type) -> Value {
        self.result(whole, index)
    }

    fn result(&mut self, tuple: Value, index: usize) -> Value {
        let Form::Parts(parts) = &self.values[tuple].1 else {
            unreachable!("the build has shown that rules are typed")
        };
        parts[index]
    }

    fn ill_typed(&mut self, problem: String) -> Value {
        unreachable!("the build has shown that rules are typed, but {problem}")
    }

    // The toy folds no constants, has no poison, and has no optional instructions.

    fn known(&self, _: Value) -> Option<u64> {
        None
    }

    fn freeze(&mut self, value: Value) -> Value {
        value
    }

    fn has_instruction(&self, _: Query) -> bool {
        false
    }

    // Nor has it floats, memory, calls or branches yet.

    fn pointer_in(&self, space: u32) -> Type {
        Type::pointer(space, 32)
    }

    fn real(&mut self, ty: Type, _: f64) -> Value {
        self.fail("the toy has no floats".into(), ty)
    }

    fn temporary(&mut self, _: Type) -> Value {
        self.fail("the toy has no stack".into(), self.pointer_in(0))
    }

    fn call(&mut self, routine: &'static str, result: Type, _: &[Value]) -> Value {
        self.fail(format!("the toy cannot call `{routine}`"), result)
    }

    fn begin_if(&mut self, _: Value) {}

    fn begin_else(&mut self, (): &mut ()) {}

    fn end_if(&mut self, (): (), [then, _]: [Value; 2]) -> Value {
        self.fail("the toy cannot branch".into(), self.type_of(then))
    }

    fn begin_loop(&mut self, first: Value) -> ((), Value) {
        ((), self.fail("the toy cannot loop".into(), self.type_of(first)))
    }

    fn end_loop(&mut self, (): (), _: Value, _: Value) {}
}
