//! Each instruction, without the name of its result.

use tdgen_rules::{Kind, Role, Traits, Type};

use super::body::BodyPrinter;
use super::{commas, quoted};
use crate::ir::{Annotation, Block, Call, Constraint, Function, InlineAsm, Value, ValueAttributes};
use crate::target::{FAST_MATH, op, traits};

impl BodyPrinter<'_, '_, '_> {
    pub fn traits(&self, value: Value) -> Traits {
        let inst = &self.function[value];
        let is_structural = self.target.operation(inst.op).role == Role::Structural;
        if is_structural && !matches!(inst.op, op::LOAD_GROUP | op::STORE_GROUP) { Traits::NONE } else { inst.traits() }
    }

    /// Each comes after a space.
    fn flags(&self, value: Value) -> String {
        let (inst, traits) = (&self.function[value], self.traits(value));
        let takes_fast_math = inst.ty.kind() == Kind::Float || self.target.name(inst.op).starts_with("fcmp");
        let traits = if takes_fast_math { traits } else { traits.without(FAST_MATH) };
        self.target
            .spelled_flags
            .iter()
            .filter(|flag| traits.has(flag.value))
            .flat_map(|flag| [" ", flag.spelling])
            .collect()
    }

    pub fn instruction(&mut self, block: Block, value: Value) -> String {
        let (function, inst) = (self.function, &self.function[value]);
        let (operands, ty, flags) = (function.operands(value), self.ty(value), self.flags(value));
        let name = self.target.name(inst.op);
        match (inst.op, operands) {
            (op::PHI, _) => {
                let incoming: rustc_hash::FxHashMap<_, _> =
                    function.incoming(value).map(|(each, from)| (from, each)).collect();
                let edges = self.cfg.predecessors(block).to_vec();
                let pair = |from| format!("[{}, {}]", self.name(incoming[&from]), self.name(function.label(from)));
                format!("phi {ty} {}", commas(edges.into_iter().map(pair)))
            }
            (op::BR | op::BR_IF, _) => format!("br {}", self.list(operands)),
            (op::SWITCH, _) => self.switch(operands, inst.data == Function::TABLE),
            (op::RET, []) => "ret void".into(),
            (op::UNREACHABLE, _) => name.into(),
            (op::RET | op::FREEZE, _) => format!("{name} {}", self.list(operands)),
            (op::PARTS, _) => self.aggregate(&ty, operands),
            (op::EXTRACT_VALUE | op::INSERT_VALUE, _) => {
                format!("{} {}, {}", name.replace('_', ""), self.list(operands), inst.data)
            }
            (op::EXTRACT_LANE, _) => format!("extractelement {}", self.list(operands)),
            (op::INSERT_LANE, _) => format!("insertelement {}", self.list(operands)),
            (op::SHUFFLE, _) => {
                let lanes = &function.words[inst.data as usize..][..inst.ty.lanes() as usize];
                let mask = commas(lanes.iter().map(|lane| format!("i32 {lane}")));
                format!("shufflevector {}, <{} x i32> <{mask}>", self.list(operands), lanes.len())
            }
            (op::SELECT | op::SELECT_LANES | op::SELECT_AGGREGATE, _) => {
                format!("select{flags} {}", self.list(operands))
            }
            (op::BITCAST | op::REINTERPRET | op::COPY, &[operand]) => self.bitcast(operand, inst.ty),
            (op::ADDRSPACECAST, &[operand]) if function[operand].ty.space() == inst.ty.space() => {
                self.bitcast(operand, inst.ty)
            }
            (op::ANYEXT, _) => format!("zext {} to {ty}", self.list(operands)),
            (op::SHL_BY | op::LSHR_BY | op::ASHR_BY, &[shifted, by]) if function.known(by).is_some() => {
                format!("{} {}, {}", name.trim_end_matches("_by"), self.typed(shifted), function[by].data)
            }
            (op::PTRADD, _) => format!("getelementptr{flags} i8, {}", self.list(operands)),
            (op::STACK_ALLOCATE, &[size, alignment]) => {
                format!(
                    "alloca i8, {}, align {}, addrspace({})",
                    self.typed(size),
                    self.name(alignment),
                    inst.ty.space()
                )
            }
            (op::LOAD | op::LOAD_GROUP, _) => {
                self.access(value, "load", |body| format!("{ty}, {}", body.list(operands)))
            }
            (op::STORE_GROUP, &[ref values @ .., pointer]) => {
                let group = format!("<{{{}}}>", self.types(values.iter().copied()));
                let last = self.aggregate(&group, values);
                let whole = self.step(last);
                self.access(value, "store", |body| format!("{group} {whole}, {}", body.typed(pointer)))
            }
            (op::STORE | op::CMPXCHG | op::FENCE, _) => self.access(value, name, |body| body.list(operands)),
            // This older form can mark a part of a variable, through any pointer.
            (op::LIFETIME_START | op::LIFETIME_END, _) => {
                format!("call void @{name}(i64 {}, {})", inst.data as i64, self.list(operands))
            }
            (op::VA_START, _) => {
                self.preamble.insert("%list = alloca ptr".into());
                self.step_without_result("call void @llvm.va_start(ptr %list)");
                "load ptr, ptr %list".into()
            }
            (op::CALL, &[callee, ref arguments @ ..]) => {
                self.call(&function.calls[inst.data as usize], value, callee, arguments)
            }
            (op::INLINE_ASM, _) => self.assembly(&function.asms[inst.data as usize], &ty, operands),
            _ if name.starts_with("llvm.") || self.target.find(name.as_bytes()) != Some(inst.op) => {
                self.intrinsic(value)
            }
            _ => match (name.split_once(' '), operands) {
                (Some((keyword @ "atomicrmw", operator)), _) => {
                    self.access(value, keyword, |body| format!("{operator} {}", body.list(operands)))
                }
                (Some((keyword, predicate)), &[a, b]) => {
                    format!("{keyword}{flags} {predicate} {}, {}", self.typed(a), self.name(b))
                }
                (_, &[a, b]) => format!("{name}{flags} {}, {}", self.typed(a), self.name(b)),
                _ if inst.op == op::FNEG => format!("{name}{flags} {}", self.list(operands)),
                _ => format!("{name}{flags} {} to {ty}", self.list(operands)),
            },
        }
    }

    fn switch(&mut self, operands: &[Value], is_table: bool) -> String {
        let cases: Vec<String> = match is_table {
            true => {
                (1..).zip(&operands[2..]).map(|(index, &label)| format!("i32 {index}, {}", self.typed(label))).collect()
            }
            false => operands[2..].chunks_exact(2).map(|case| self.list(case)).collect(),
        };
        format!("switch {} [{}]", self.list(&operands[..2]), cases.join(" "))
    }

    fn aggregate(&mut self, ty: &str, fields: &[Value]) -> String {
        let mut line = format!("freeze {ty} zeroinitializer");
        for (index, &field) in fields.iter().enumerate() {
            let earlier = if index == 0 { "poison".into() } else { self.step(line) };
            line = format!("insertvalue {ty} {earlier}, {}, {index}", self.typed(field));
        }
        line
    }

    /// LLVM's `bitcast` cannot turn a pointer into anything else, or back.
    fn bitcast(&mut self, operand: Value, to: Type) -> String {
        let from = self.function[operand].ty;
        let as_bits = |ty: Type| if ty.kind() == Kind::Pointer { ty.as_ints() } else { ty };
        let mut casts = vec![
            ("ptrtoint", from, as_bits(from)),
            ("bitcast", as_bits(from), as_bits(to)),
            ("inttoptr", as_bits(to), to),
        ];
        casts.retain(|(_, from, to)| from != to);
        if self.printer.ty(from) == self.printer.ty(to) {
            casts = vec![("bitcast", from, to)];
        }
        let mut line = String::new();
        for (keyword, from, to) in casts {
            let name = if line.is_empty() { self.name(operand) } else { self.step(line) };
            line = format!("{keyword} {} {name} to {}", self.printer.ty(from), self.printer.ty(to));
        }
        line
    }

    fn access(&mut self, value: Value, keyword: &str, operands: impl FnOnce(&mut Self) -> String) -> String {
        let (traits, op) = (self.traits(value), self.function[value].op);
        let ordering = self.target.orderings.iter().find(|ordering| traits.has(ordering.value));
        let scope = self.target.scopes.iter().find(|scope| traits.has(scope.value) && !scope.spelling.is_empty());
        let mut words = vec![keyword.to_string()];
        words.extend((ordering.is_some() && matches!(op, op::LOAD | op::STORE)).then(|| "atomic".into()));
        words.extend(traits.has(traits::VOLATILE).then(|| "volatile".into()));
        words.extend(Some(operands(self)).filter(|list| !list.is_empty()));
        words.extend(scope.filter(|_| ordering.is_some()).map(|scope| format!("syncscope(\"{}\")", scope.spelling)));
        words.extend(ordering.map(|ordering| ordering.spellings[0].into()));
        // The ordering of a failure is part of that of a success.
        words.extend((op == op::CMPXCHG).then(|| "monotonic".into()));
        let mut line = words.join(" ");
        line.extend((op != op::FENCE).then(|| format!(", align {}", traits.alignment())));
        line.extend(traits.has(traits::INVARIANT).then_some(", !invariant.load !{}"));
        line.extend(traits.has(traits::FLUSH_SUBNORMALS).then_some(", !atomic.ignore.denormal.mode !{}"));
        line
    }

    fn argument(&mut self, value: Value, attributes: &ValueAttributes) -> String {
        format!(
            "{}{} {}",
            self.ty(value),
            self.printer.attributes(self.function[value].ty, attributes),
            self.name(value)
        )
    }

    fn call(&mut self, call: &Call, value: Value, callee: Value, arguments: &[Value]) -> String {
        let is_variadic =
            self.printer.module.types.signature(call.signature).is_some_and(|signature| signature.is_variadic);
        let ty = if is_variadic { self.printer.ty(call.signature) } else { self.ty(value) };
        let list =
            commas(arguments.iter().zip(&call.arguments).map(|(&each, attributes)| self.argument(each, attributes)));
        let result = self.printer.attributes(self.function[value].ty, &call.result);
        format!("call{result} {ty} {}({list}){}", self.name(callee), call.effects)
    }

    fn intrinsic(&mut self, value: Value) -> String {
        let (inst, operands, target) = (&self.function[value], self.function.operands(value), self.target);
        let (name, signature, traits) = (target.name(inst.op), target.signature(inst.op), self.traits(value));
        let mut arguments = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            let is_address = self.function[operand].ty.kind() == Kind::Pointer
                && target.operands(inst.op).get(index).is_some_and(|slot| target.is_address(inst.op, slot));
            let alignment = (is_address && signature.traits.has(Traits::ALIGNMENT)).then(|| traits.alignment().into());
            arguments.push(self.argument(operand, &ValueAttributes { alignment, ..Default::default() }));
        }
        let flag = Some(signature.flag_argument).filter(|&flag| flag != Traits::NONE);
        arguments.extend(flag.map(|flag| format!("i1 {}", traits.has(flag))));
        let (ty, parameters) = (self.ty(value), self.types(operands.iter().copied()) + flag.map_or("", |_| ", i1"));
        let callee =
            if name.starts_with("llvm.") { format!("@{name}") } else { self.own_operation(&ty, name, parameters) };
        let mut annotations = self.annotations.get(&value).into_iter().flatten();
        let range = annotations
            .find_map(|annotation| if let Annotation::Range(range) = annotation { Some(*range) } else { None });
        let result = self.printer.attributes(inst.ty, &ValueAttributes { range, ..Default::default() });
        format!("call{}{result} {ty} {callee}({})", self.flags(value), commas(arguments))
    }

    fn assembly(&mut self, assembly: &InlineAsm, ty: &str, operands: &[Value]) -> String {
        let letter = |ty| {
            self.target
                .register_classes
                .iter()
                .find(|class| class.natural == ty)
                .map_or("", |class| &class.constraints[..1])
        };
        let constraints = commas(assembly.constraints.iter().map(|constraint| match *constraint {
            Constraint::Output(ty) => format!("={}", letter(ty)),
            Constraint::Input(ty) => letter(ty).into(),
            Constraint::Tied(output) => output.to_string(),
            Constraint::Immediate => "i".into(),
            Constraint::ImmediateOrInput(ty) => format!("i{}", letter(ty)),
            Constraint::Memory => "*m".into(),
        }));
        let inputs = assembly.constraints.iter().filter(|constraint| !matches!(constraint, Constraint::Output(_)));
        let arguments = commas(operands.iter().zip(inputs).map(|(&operand, &constraint)| match constraint {
            Constraint::Memory => format!("{} elementtype(i8) {}", self.ty(operand), self.name(operand)),
            _ => self.typed(operand),
        }));
        let (before, after) = if assembly.is_observable { (" sideeffect", "") } else { ("", " memory(none)") };
        let template = quoted(self.function.text(assembly.template));
        format!("call {ty} asm{before} {template}, \"{}\"({arguments}){after}", constraints.replace(' ', ""))
    }
}
