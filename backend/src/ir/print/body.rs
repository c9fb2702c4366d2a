//! A function's blocks, and the names of its values. They are numbered anew, so equal functions print alike.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tdgen_rules::Type;

use super::{Printer, commas, quoted};
use crate::ir::{Annotation, Block, Cfg, Constant, Function, StackSlot, Symbol, Value};
use crate::target::{Target, op};

pub(super) struct BodyPrinter<'b, 'p, 'a> {
    pub printer: &'b mut Printer<'p, 'a>,
    pub target: &'static Target,
    pub function: &'b Function,
    pub symbol: Symbol,
    pub cfg: Cfg,
    pub annotations: FxHashMap<Value, Vec<Annotation>>,
    names: FxHashMap<Value, String>,
    /// The stack variables that are used.
    slots: IndexSet<u64>,
    /// The lines that come before the first instruction.
    pub preamble: IndexSet<String>,
    text: String,
    temporaries: usize,
}

impl Printer<'_, '_> {
    pub(super) fn body(&mut self, symbol: Symbol, function: &Function) -> String {
        let (cfg, annotations, names, slots, preamble, text, temporaries) = Default::default();
        let target = self.target;
        let mut body = BodyPrinter {
            printer: self,
            target,
            function,
            symbol,
            cfg,
            annotations,
            names,
            slots,
            preamble,
            text,
            temporaries,
        };
        body.cfg.compute(function);
        for &(value, annotation) in &function.annotations {
            body.annotations.entry(value).or_default().push(annotation);
        }
        body.name_values();
        for (index, &block) in function.layout.iter().enumerate() {
            body.text.extend((index > 0).then(|| format!("b{index}:\n")));
            function.body(block).iter().for_each(|&value| body.statement(block, value));
        }
        format!("b0:\n{}{}", body.preamble.iter().map(|line| format!("  {line}\n")).collect::<String>(), body.text)
    }
}

impl BodyPrinter<'_, '_, '_> {
    fn name_values(&mut self) {
        let (function, mut numbers) = (self.function, 0..);
        self.names.extend(
            function.layout.iter().enumerate().map(|(index, &block)| (function.label(block), format!("%b{index}"))),
        );
        for value in function.instructions() {
            if let Some(symbol) = self.variable_at(value) {
                self.names.insert(value, self.printer.symbol(symbol));
                continue;
            }
            let tuple = (function[value].ty == Type::TUPLE).then_some(value);
            for named in tuple.into_iter().chain(function.results(value)) {
                let name = match function[value].op {
                    op::ARGUMENT => format!("%a{}", function[value].data),
                    _ => format!("%v{}", numbers.next().unwrap_or_default()),
                };
                self.names.insert(named, name);
            }
        }
    }

    /// The reader makes a cast of each generic variable's name.
    fn variable_at(&self, value: Value) -> Option<Symbol> {
        let (function, inst) = (self.function, &self.function[value]);
        let symbol = (inst.op == op::ADDRSPACECAST).then(|| function.symbol(function.operands(value)[0]))??;
        (self.printer.module[symbol].space == inst.ty.space()).then_some(symbol)
    }

    fn statement(&mut self, block: Block, value: Value) {
        let (function, inst) = (self.function, &self.function[value]);
        if matches!(inst.op, op::ARGUMENT | op::DEBUG_RECORD) || self.variable_at(value).is_some() {
            return;
        }
        if inst.op == op::DIRECTIVE {
            let lines = String::from_utf8_lossy(function.text(inst.data));
            return lines.lines().for_each(|line| _ = writeln!(self.text, "  ; {}", line.trim()));
        }
        let mut line = self.instruction(block, value);
        let annotations = self.annotations.remove(&value).unwrap_or_default();
        line.extend(annotations.into_iter().map(|annotation| self.printer.attachment(annotation)));
        let inferred = self.target.inferred_flags.iter().filter(|flag| self.traits(value).has(flag.value));
        line.extend(inferred.map(|flag| format!(" ; {}", flag.name)));
        _ = match self.names.get(&value) {
            Some(name) => writeln!(self.text, "  {name} = {line}"),
            None => writeln!(self.text, "  {line}"),
        };
        for (index, result) in function.results(value).enumerate().filter(|_| inst.ty == Type::TUPLE) {
            let tuple = self.typed(value);
            _ = writeln!(self.text, "  {} = extractvalue {tuple}, {index}", self.names[&result]);
        }
    }

    /// Writes a step of an instruction that takes several in LLVM, and gives its name.
    pub fn step(&mut self, line: String) -> String {
        self.temporaries += 1;
        _ = writeln!(self.text, "  %step{} = {line}", self.temporaries);
        format!("%step{}", self.temporaries)
    }

    pub fn step_without_result(&mut self, line: &str) {
        _ = writeln!(self.text, "  {line}");
    }

    pub fn types(&mut self, values: impl IntoIterator<Item = Value>) -> String {
        commas(values.into_iter().map(|value| self.ty(value)))
    }

    pub fn ty(&mut self, value: Value) -> String {
        match (self.function[value].ty, self.function[value].op) {
            (Type::TUPLE, op::LOAD_GROUP) => format!("<{{{}}}>", self.types(self.function.results(value))),
            (Type::TUPLE, _) => format!("{{{}}}", self.types(self.function.results(value))),
            (ty, _) => self.printer.ty(ty),
        }
    }

    pub fn typed(&mut self, value: Value) -> String {
        format!("{} {}", self.ty(value), self.name(value))
    }

    pub fn list(&mut self, values: &[Value]) -> String {
        commas(values.iter().map(|&value| self.typed(value)))
    }

    pub fn name(&mut self, value: Value) -> String {
        let (function, inst, module) = (self.function, &self.function[value], self.printer.module);
        match (inst.op, function.limbs(value)) {
            (_, Some(limbs)) => self.printer.bits(inst.ty, limbs),
            (op::UNDEFINED, _) if inst.ty == Type::METADATA => "!{}".into(),
            (op::UNDEFINED, _) => (if inst.data == Function::POISON { "poison" } else { "undef" }).into(),
            (op::ZERO, _) => "zeroinitializer".into(),
            (op::TEXT, _) => format!("!{}", quoted(function.text(inst.data))),
            (op::SYMBOL, _) => {
                let (symbol, layout) = (Symbol(inst.data as u32), &module.types.layout);
                let (own, constant) = (layout.pointer(module[symbol].space), Constant::Symbol(symbol));
                match inst.ty.is_pointer() && inst.ty.space() != own.space() {
                    true => {
                        format!("addrspacecast ({} to {})", self.printer.typed_constant(own, &constant), self.ty(value))
                    }
                    false => self.printer.symbol(symbol),
                }
            }
            (op::STACK_SLOT, _) => {
                let (StackSlot { size, alignment }, space) = (function.slots[inst.data as usize], inst.ty.space());
                let name = format!("%s{}", self.slots.insert_full(inst.data).0);
                self.preamble.insert(format!("{name} = alloca [{size} x i8], align {alignment}, addrspace({space})"));
                name
            }
            (op::PARAMETER, _) => self.parameter(value),
            _ => self.names.get(&value).map_or("poison".into(), String::clone),
        }
    }

    /// LLVM can name the place of a parameter only if that is `byval`.
    fn parameter(&mut self, value: Value) -> String {
        let (inst, module) = (self.function[value], self.printer.module);
        let (index, ty) = (inst.data as usize, self.ty(value));
        let parameter = module[self.symbol].function().and_then(|header| header.parameters.get(index));
        let definition = match parameter.and_then(|parameter| parameter.attributes.by_value) {
            Some(_) => {
                let own = module.signature(self.symbol).parameters[index];
                let keyword = if own.space() == inst.ty.space() { "bitcast" } else { "addrspacecast" };
                format!("{keyword} {} %a{index} to {ty}", self.printer.ty(own))
            }
            None => format!("call {ty} {}(i32 {index})", self.own_operation(&ty, "parameter", "i32".into())),
        };
        let name = format!("%a{index}.in{}", inst.ty.space());
        self.preamble.insert(format!("{name} = {definition}"));
        name
    }

    /// Declares an operation for these types, and gives its name.
    pub fn own_operation(&mut self, result: &str, name: &str, parameters: String) -> String {
        let (number, _) = self.printer.declarations.insert_full((result.into(), name.into(), parameters));
        format!("@{}{name}.{number}", super::OWN_OPERATIONS)
    }
}
