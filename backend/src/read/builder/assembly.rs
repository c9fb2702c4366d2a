//! Inline assembly. Its constraints are read here, and operands that go through memory become loads and stores.

use smallvec::SmallVec;
use tdgen_rules::{Traits, Type};

use super::{BodyBuilder, CallSite};
use crate::ir::{Block, Constraint, InlineAsm, StackSlot, Value};
use crate::support::diagnostic::{Result, show};
use crate::target::{AssemblyExits, RegisterClass, Target, op};

#[derive(Clone, Copy)]
pub struct Assembly<'c> {
    pub template: &'c [u8],
    pub constraints: &'c [u8],
    pub has_side_effects: bool,
    /// Those of a `callbr`: where it goes on, and then each label that it can take.
    pub exits: &'c [Block],
}

/// One constraint as it is written.
#[derive(Clone, Copy)]
struct Written<'c> {
    text: &'c [u8],
    is_output: bool,
    /// Its argument points to the operand.
    is_indirect: bool,
    /// The constraint of the output whose register it starts in.
    tie: Option<usize>,
}

impl<'c> Written<'c> {
    fn new(text: &'c [u8]) -> Self {
        let number = |choice: &[u8]| std::str::from_utf8(choice).ok()?.parse().ok();
        let tie = text.iter().any(u8::is_ascii_digit).then(|| text.split(|&byte| byte == b'|').find_map(number));
        Written { text, is_output: text[0] == b'=', is_indirect: text.contains(&b'*'), tie: tie.flatten() }
    }

    /// A register's name, or a constraint of two letters, allows nothing.
    fn allows(self, letters: &[u8]) -> bool {
        self.text.iter().any(|letter| letters.contains(letter)) && !self.text.iter().any(|byte| b"{^".contains(byte))
    }

    /// The type of the registers that it names, and among several, of those that fit `operand`.
    fn register(self, target: &Target, operand: Type) -> Option<Type> {
        let width = target.holder(operand).bits();
        let is_named = |class: &&RegisterClass| self.allows(class.constraints.as_bytes());
        let mut fitting = target.register_classes.iter().filter(|class| class.natural.bits() == width);
        let class = fitting.find(|class| is_named(class) || self.allows(b"X"));
        class.or_else(|| target.register_classes.iter().find(is_named)).map(|class| class.natural)
    }
}

impl BodyBuilder<'_, '_> {
    pub(super) fn assembly(
        &mut self,
        assembly: Assembly,
        result: Type,
        arguments: &[Value],
        site: CallSite,
    ) -> Result<Value> {
        let all = assembly.constraints.split(|&byte| byte == b',');
        let clobbers_memory = all.clone().any(|text| text == b"~{memory}");
        let written: SmallVec<[Written; 8]> =
            all.filter(|text| !matches!(text, [] | [b'~' | b'!', ..])).map(Written::new).collect();
        let mut results: SmallVec<[Type; 8]> = match result {
            Type::VOID => SmallVec::new(),
            _ if result.is_aggregate() => self.types.fields(result).map(|(_, field)| field).collect(),
            _ => SmallVec::from_elem(result, 1),
        };
        let returned = written.iter().filter(|each| each.is_output && !each.is_indirect).count();
        if (returned, written.len() - returned) != (results.len(), arguments.len()) {
            let inputs = written.len() - returned;
            return self.fail(format!(
                "the constraints name {returned} outputs and {inputs} inputs, which the call does not have"
            ));
        }
        let mut is_tied_to: SmallVec<[bool; 8]> = SmallVec::from_elem(false, written.len());
        for tie in written.iter().filter_map(|each| each.tie) {
            is_tied_to.get_mut(tie).into_iter().for_each(|is_tied_to| *is_tied_to = true);
        }

        let (mut constraints, mut operands) = (SmallVec::<[Constraint; 4]>::new(), SmallVec::<[Value; 8]>::new());
        // Each output's constraint, its type, and the pointer that it is stored through.
        let mut outputs = SmallVec::<[(usize, Type, Option<Value>); 8]>::new();
        let (mut given, mut wanted) = (arguments.iter().zip(site.arguments), results.iter());
        for (index, each) in written.iter().enumerate() {
            let argument = (each.is_indirect || !each.is_output).then(|| given.next()).flatten();
            let ty = match argument {
                Some((_, attributes)) if each.is_indirect => {
                    attributes.element_type.or(each.register(self.target, Type::VOID))
                }
                Some((&value, _)) => Some(self.type_of(value)),
                None => wanted.next().copied(),
            };
            let (argument, ty) = (argument.map(|(&value, _)| value), ty.unwrap_or_default());
            if each.is_indirect && argument.is_some_and(|value| !self.type_of(value).is_pointer()) {
                return self.fail("an indirect operand of inline assembly must be a pointer");
            }
            let tied = each.tie.and_then(|tie| outputs.binary_search_by_key(&tie, |output| output.0).ok());
            let constraint = match (each.register(self.target, ty), tied) {
                (_, Some(output)) if !each.is_output => Constraint::Tied(output as u32),
                _ if each.is_indirect && each.allows(b"m") && !is_tied_to[index] => Constraint::Memory,
                (Some(register), _) if each.is_output => Constraint::Output(register),
                (Some(register), _) if each.allows(b"nisX") => Constraint::ImmediateOrInput(register),
                (Some(register), _) => Constraint::Input(register),
                _ if !each.is_output && each.allows(b"m") => Constraint::Memory,
                _ if !each.is_output && each.allows(b"nis") => Constraint::Immediate,
                _ => return self.refuse_assembly(assembly, result, each.text),
            };
            constraints.push(constraint);
            match (constraint, argument, each.is_indirect) {
                (Constraint::Output(_), pointer, _) => outputs.push((index, ty, pointer)),
                (Constraint::Memory, Some(value), false) => operands.push(self.spill(value)?),
                (Constraint::Memory, pointer, _) | (_, pointer, false) => operands.extend(pointer),
                (_, Some(pointer), true) => operands.push(self.load(ty, pointer, None, Traits::NONE)?),
                (_, None, true) => unreachable!("the arguments were counted"),
            }
        }

        // Unless the call says otherwise, it may write memory.
        let is_observable = assembly.has_side_effects
            || clobbers_memory
            || outputs.is_empty()
            || constraints.contains(&Constraint::Memory)
            || site.effects.is_convergent
            || site.effects.may_write()
            || !assembly.exits.is_empty();
        results = outputs.iter().map(|output| output.1).collect();
        let template = self.function.add_text(|text| match assembly.exits {
            [] => text.extend_from_slice(assembly.template),
            [_, labels @ ..] => {
                write_with_exits(text, self.target.assembly_exits, assembly.template, constraints.len(), labels.len())
            }
        });
        if !assembly.exits.is_empty() {
            constraints.push(Constraint::Output(Type::I32));
            results.push(Type::I32);
        }
        self.function.asms.push(InlineAsm { template, constraints, is_observable });
        let statement =
            self.function.create_with_results(op::INLINE_ASM, &results, &operands, self.function.asms.len() as u64 - 1);
        self.place(statement);

        let mut values: SmallVec<[Value; 8]> = SmallVec::new();
        for (value, &(.., pointer)) in self.function.results(statement).zip(&outputs) {
            match pointer {
                Some(pointer) => self.store(value, pointer, None, Traits::NONE)?,
                None => values.push(value),
            }
        }
        let value = match values[..] {
            _ if result.is_aggregate() => self.add(op::PARTS, result, &values, 0),
            [only] => only,
            _ => self.function.undefined(Type::VOID),
        };
        if let ([next, labels @ ..], Some(taken)) = (assembly.exits, self.function.results(statement).last()) {
            let cases: Vec<_> =
                (1..).zip(labels).map(|(number, &to)| (self.function.int(Type::I32, number), to)).collect();
            self.switch(taken, *next, &cases)?;
        }
        Ok(value)
    }

    /// It may be meant for another target, and never be reached.
    #[cold]
    fn refuse_assembly(&mut self, assembly: Assembly, result: Type, constraint: &[u8]) -> Result<Value> {
        let problem = format!("unknown constraint `{}` in inline assembly", show(constraint));
        if assembly.exits.is_empty() { Ok(self.refuse(result, &problem)) } else { self.fail(problem) }
    }

    /// The generic address of a copy on the stack.
    fn spill(&mut self, value: Value) -> Result<Value> {
        let (ty, layout) = (self.type_of(value), &self.types.layout);
        let slot = StackSlot { size: self.types.size(ty), alignment: self.types.alignment(ty) };
        let slot = self.function.add_slot(slot, layout.pointer(self.target.conventions.local));
        self.store(value, slot, None, Traits::NONE)?;
        self.operation(op::ADDRSPACECAST, layout.pointer(self.target.conventions.generic), &[slot], Traits::NONE)
    }
}

/// Writes a template whose labels, which are its operands from `first` on, lead to its own end. There operand `first`
/// is the number of the label that was taken.
fn write_with_exits(out: &mut Vec<u8>, forms: &AssemblyExits, template: &[u8], first: usize, count: usize) {
    let fill = |form: &str, number: usize| {
        form.replace('@', forms.label).replace('#', &number.to_string()).replace('?', &format!("${first}"))
    };
    out.extend(fill(forms.start, 0).bytes().chain(*b"\n\t"));
    let mut rest = template;
    while let Some(dollar) = rest.iter().position(|&byte| byte == b'$') {
        let (plain, after) = (&rest[..dollar], &rest[dollar + 1..]);
        let inside = after.strip_prefix(b"{").unwrap_or(after);
        let digits = inside.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let index = String::from_utf8_lossy(&inside[..digits]).parse::<usize>().ok();
        let length = match after {
            [b'{', ..] => after.iter().position(|&byte| byte == b'}').map_or(after.len(), |close| close + 1),
            _ => digits.max(1).min(after.len()),
        };
        out.extend_from_slice(plain);
        match index.and_then(|index| index.checked_sub(first)) {
            Some(label) => out.extend(fill(forms.label, label + 1).bytes()),
            None => out.extend_from_slice(&rest[dollar..=dollar + length]),
        }
        rest = &after[length..];
    }
    out.extend_from_slice(rest);
    out.extend(
        (1..=count).map(|number| fill(forms.exit, number)).chain([fill(forms.end, 0)]).flat_map(String::into_bytes),
    );
}
