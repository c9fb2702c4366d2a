//! Each line that the tables can print, with the processors and versions that it is printed for.

use std::collections::BTreeMap;

use tdgen_backend::TABLES;
use tdgen_backend::rows::{Processor, StateSpace, op, ty};
use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::{Action, Case, FeatureId, Op, Pattern, Role, Rule, Shape, Traits, Type};

/// For each processor, a bit for each version.
#[derive(Clone)]
pub struct Machines(pub Vec<u64>);

impl Machines {
    fn with(feature: FeatureId) -> Machines {
        Machines((0..Processor::ALL.len()).map(|processor| TABLES.versions(feature, processor)).collect())
    }

    /// Removes those that have the feature, and gives them.
    fn take(&mut self, feature: FeatureId) -> Machines {
        let taken: Vec<u64> =
            self.0.iter().zip(Machines::with(feature).0).map(|(ours, theirs)| ours & theirs).collect();
        self.0.iter_mut().zip(&taken).for_each(|(ours, taken)| *ours &= !taken);
        Machines(taken)
    }

    fn is_empty(&self) -> bool {
        self.0.iter().all(|&versions| versions == 0)
    }
}

pub struct Line {
    pub op: Op,
    pub text: String,
    pub machines: Machines,
    /// The first rule that prints it.
    pub rule: &'static Rule,
}

/// The registers that every version has. A line declares any other itself.
pub const REGISTERS: &str = ".reg .pred %v1; .reg .b16 %v16; .reg .b32 %v32; .reg .b64 %v64;";

/// These are built only with constants as so many of their last operands.
const ENDING_IN_CONSTANTS: [(Op, usize); 3] = [(op::BYTE_OF, 1), (op::PAIR_BYTES, 2), (op::STACK_ALLOCATE, 1)];

#[derive(Clone, Copy)]
struct Operand {
    ty: Type,
    constant: Option<i64>,
}

/// One way to fill in a template.
#[derive(Default)]
struct Filling {
    types: [Type; 2],
    results: Vec<Type>,
    operands: Vec<Operand>,
}

pub fn lines() -> Vec<Line> {
    let (types, mut lines) = (types(), BTreeMap::new());
    for (operation, op) in TABLES.operations.iter().zip((0..).map(Op)) {
        for index in operation.lowerings.range().chain(operation.fusions.range()) {
            let rule = &TABLES.rules[index];
            let Action::Instruction(text) = rule.action else { continue };
            let pieces: Vec<Piece> = template::pieces(TABLES.bytes(text)).collect();
            let is_intrinsic = operation.role == Role::Intrinsic;
            let fillings = if is_intrinsic { signatures(op, rule, &types) } else { matches(op, rule, &types) };
            let covers = !is_intrinsic && operation.lowerings.range().contains(&index);
            let above = if covers { &TABLES.rules[operation.lowerings.range().start..index] } else { &[] };
            for traits in trait_sets(op, &pieces).into_iter().filter(|&traits| TABLES.passes(rule.test, traits)) {
                for filling in &fillings {
                    let mut machines = Machines::with(rule.features);
                    for other in above {
                        if TABLES.holds_both(other.types, filling.types) && TABLES.passes(other.test, traits) {
                            machines.take(other.features);
                        }
                    }
                    filling.print(&pieces, traits, String::new(), machines, &mut |text, machines| {
                        let first = Line { op, text: text.clone(), machines: machines.clone(), rule };
                        let line = lines.entry((op, text)).or_insert(first);
                        line.machines.0.iter_mut().zip(machines.0).for_each(|(all, more)| *all |= more);
                    });
                }
            }
        }
    }
    lines.into_values().collect()
}

/// The types of a module with 64-bit addresses.
fn types() -> Vec<Type> {
    let scalars = [ty::I1, ty::I8, ty::I16, ty::I32, ty::I64, ty::I128, ty::F16, ty::BF16, ty::F32, ty::F64];
    let vectors = (1..=7).flat_map(|power| scalars.map(|scalar| scalar.with_lanes(1 << power)));
    let pointers = StateSpace::ALL.iter().flat_map(|space| {
        let widths: &[u32] = match space.number {
            6 => &[32],
            3..=7 => &[64, 32],
            _ => &[64],
        };
        widths.iter().map(|&bits| Type::pointer(space.number, bits))
    });
    scalars.into_iter().chain([ty::B128]).chain(pointers).chain(vectors).collect()
}

/// Each combination of the traits that the qualifiers and the operation's rules ask about, but for alignment.
fn trait_sets(op: Op, pieces: &[Piece]) -> Vec<Traits> {
    let operation = TABLES.operation(op);
    let rules = operation.lowerings.range().chain(operation.fusions.range()).map(|index| TABLES.rules[index].test);
    let cases = pieces.iter().flat_map(|&piece| cases(piece)).map(|case| case.0);
    let tests = rules.chain(cases).map(|test| TABLES.tests[test.index()]);
    let asked = tests.fold(0, |all, test| all | test.required | test.forbidden);
    let asked = asked & TABLES.signature(op).traits.without(Traits::ALIGNMENT).0;
    let bits = (0..64).map(|bit| 1 << bit).filter(|bit| asked & bit != 0);
    bits.fold(vec![Traits::NONE], |sets, bit| {
        let dimension = TABLES.dimensions.iter().map(|(choices, _)| *choices).find(|choices| choices & bit != 0);
        let free = sets.iter().filter(|set| set.0 & dimension.unwrap_or(0) == 0);
        sets.iter().copied().chain(free.map(|&set| set | Traits(bit))).collect()
    })
}

fn cases(piece: Piece) -> &'static [Case] {
    match piece {
        Piece::Blank(Blank::Qualifier, index) => &TABLES.cases[TABLES.qualifiers[index as usize].range()],
        _ => &[],
    }
}

fn bounds(least: i64, most: i64) -> [i64; 2] {
    if least == i64::MIN { [1, 8] } else { [least, most] }
}

/// The sets of an intrinsic's signature are walked in step. Each step is taken again with the upper bounds of its
/// immediates, and a constant for each other operand.
fn signatures(op: Op, rule: &Rule, types: &[Type]) -> Vec<Filling> {
    let is_barrier = TABLES.name(op).starts_with("llvm.nvvm.barrier");
    let pattern = &TABLES.patterns[rule.pattern.range()];
    let members = |node: &Pattern| match *node {
        Pattern::Result(set) | Pattern::Bind(set) | Pattern::Immediate(set, ..) => {
            types.iter().copied().filter(|&ty| TABLES.holds(set, ty)).collect::<Vec<_>>()
        }
        _ => unreachable!("a signature has only sets"),
    };
    let members: Vec<Vec<Type>> = pattern.iter().map(members).collect();
    let filling = |step: usize| {
        let mut filling = Filling::default();
        for (node, members) in pattern.iter().zip(&members) {
            let registers = TABLES.registers(*members.get(step / 2).or(members.last())?);
            let constant = match *node {
                Pattern::Result(_) => {
                    filling.results.extend(registers);
                    continue;
                }
                Pattern::Immediate(_, least, most) => Some(bounds(least, most)[step % 2]),
                // After a barrier's number comes its count of threads, which must be whole warps.
                _ => (step % 2 == 1).then_some(if is_barrier && !filling.operands.is_empty() { 32 } else { 0 }),
            };
            filling.operands.extend(registers.into_iter().map(|ty| Operand { ty, constant }));
        }
        Some(filling)
    };
    (0..2 * members.iter().map(Vec::len).fold(1, usize::max)).filter_map(filling).collect()
}

/// The types of registers that an operation is defined on.
fn domain(op: Op, types: &[Type]) -> Vec<[Type; 2]> {
    let [first, second] = [0, 1].map(|variable| {
        let mut slots = TABLES.results(op).iter().chain(TABLES.operands(op));
        match slots.any(|slot| TABLES.variable(slot) == Some(variable)) {
            true => types.iter().copied().filter(|&ty| matches!(TABLES.shape(ty), Shape::Register(_))).collect(),
            false => vec![Type::VOID],
        }
    });
    let pairs = first.iter().flat_map(|&t| second.iter().map(move |&u| [t, u]));
    pairs.filter(|&types| TABLES.accepts(op, types)).collect()
}

fn slot_types(op: Op, types: [Type; 2]) -> [Vec<Type>; 2] {
    let evaluate = |slot: &tdgen_rules::Slot| TABLES.evaluate(slot.ty, types, &|space| Type::pointer(space, 64));
    [TABLES.results(op), TABLES.operands(op)].map(|slots| slots.iter().map(evaluate).collect())
}

/// Branches and calls, whose operands are the printer's, are left out.
fn matches(op: Op, rule: &Rule, candidates: &[Type]) -> Vec<Filling> {
    let filling = |types| {
        let [results, operands] = slot_types(op, types);
        let mut operands = bind(&TABLES.patterns[rule.pattern.range()], &operands, candidates)?;
        let constants = ENDING_IN_CONSTANTS.iter().find(|ending| ending.0 == op).map_or(0, |ending| ending.1);
        operands.iter_mut().rev().take(constants).for_each(|operand| operand.constant = Some(2));
        operands.iter().all(|operand| operand.ty != Type::LABEL).then_some(Filling { types, results, operands })
    };
    domain(op, candidates)
        .into_iter()
        .filter(|&types| TABLES.holds_both(rule.types, types))
        .filter_map(filling)
        .collect()
}

/// What the names stand for, in the first way that a pattern matches operands of these types.
fn bind(pattern: &[Pattern], operands: &[Type], candidates: &[Type]) -> Option<Vec<Operand>> {
    let (Some((&node, pattern)), Some((&ty, rest))) = (pattern.split_first(), operands.split_first()) else {
        return Some(operands.iter().map(|&ty| Operand { ty, constant: None }).collect());
    };
    let named = match node {
        Pattern::Defined(op, sets, ..) => {
            let mut inner = domain(op, candidates).into_iter().filter(|&types| TABLES.holds_both(sets, types));
            return inner.find_map(|types| {
                let [results, operands] = slot_types(op, types);
                (results == [ty]).then(|| bind(pattern, &[&operands, rest].concat(), candidates))?
            });
        }
        Pattern::Bind(set) | Pattern::Immediate(set, ..) if !TABLES.holds(set, ty) => return None,
        Pattern::Bind(_) => Some(Operand { ty, constant: None }),
        Pattern::Immediate(_, least, most) => Some(Operand { ty, constant: Some(bounds(least, most)[1]) }),
        _ => None,
    };
    Some(named.into_iter().chain(bind(pattern, rest, candidates)?).collect())
}

impl Filling {
    /// The cases of a qualifier share the machines out among several texts.
    fn print(
        &self,
        pieces: &[Piece],
        traits: Traits,
        mut text: String,
        mut machines: Machines,
        found: &mut dyn FnMut(String, Machines),
    ) {
        for (at, &piece) in pieces.iter().enumerate() {
            if machines.is_empty() {
                return;
            }
            for &Case(_, feature, case) in cases(piece).iter().filter(|case| TABLES.passes(case.0, traits)) {
                self.print(&pieces[at + 1..], traits, text.clone() + TABLES.str(case), machines.take(feature), found);
            }
            text += &self.piece(piece);
        }
        if !machines.is_empty() {
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            found(if text.contains("%v128") { format!("{{ .reg .b128 %v128; {text} }}") } else { text }, machines);
        }
    }

    fn piece(&self, piece: Piece) -> String {
        let register = |ty: Type| format!("%v{}", ty.bits());
        match piece {
            Piece::Text(text) => String::from_utf8_lossy(text).into(),
            Piece::Blank(Blank::Qualifier, _) => String::new(),
            Piece::Blank(Blank::Result, index) => register(self.results[index as usize]),
            Piece::Blank(blank, index) => match (blank, self.operands[index as usize]) {
                (Blank::Space, Operand { ty, .. }) => {
                    StateSpace::ALL.iter().find(|space| space.number == ty.space()).unwrap().suffix.into()
                }
                (Blank::Operand, Operand { ty, constant: Some(value) }) => match ty {
                    ty::F32 => format!("0f{value:08X}"),
                    ty::F64 => format!("0d{value:016X}"),
                    _ if ty.is_pointer() || ty.is_int() && ty != ty::I1 => value.to_string(),
                    _ => register(ty),
                },
                (_, Operand { ty, .. }) => register(ty),
            },
        }
    }
}
