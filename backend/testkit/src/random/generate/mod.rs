//! Makes a random program that is defined on its input.
//!
//! Guards keep divisors, shift counts and indices in range, and the bits of a NaN are never looked at. Every value that
//! nothing else uses is stored to the output.

mod arithmetic;
mod calls;
mod control;
mod emit;
mod memory;
mod objects;
mod output;
mod stack;
mod threads;
mod types;
mod values;

use fastrand::Rng;

use super::Feature;
use super::program::*;
use crate::reference::Type;

const MANY_THREADS: u32 = 2 * WARP_SIZE;
const DEEPEST_NESTING: u32 = 3;

/// What the code being generated may use.
#[derive(Clone, Default)]
struct Scope {
    /// Each pointer among them is a window: see [`objects::WINDOW`].
    values: Vec<Operand>,
    /// The starts of objects that only this thread uses.
    objects: Vec<objects::Object>,
    /// Whether all threads come here together.
    is_uniform: bool,
    depth: u32,
}

struct Generator<'a> {
    rng: Rng,
    without: &'a [Feature],
    program: Program,
    /// A few types, so that the results of operations often suit others.
    palette: Vec<Type>,
    table: Operand,
    /// The functions before this one are not for calls at random.
    first_callee: usize,
    function: Function,
    /// The block being filled.
    block: usize,
    scope: Scope,
    /// For each local, whether something uses it.
    is_used: Vec<bool>,
    statements_left: u32,
    input: Operand,
    output: Operand,
    /// Only while the kernel of a program with many threads is generated.
    team: Option<threads::Team>,
}

pub fn generate(seed: u64, without: &[Feature]) -> Program {
    let unset = Operand::Poison(Type::pointer(GENERIC));
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        without,
        program: Program::default(),
        palette: Vec::new(),
        table: unset.clone(),
        first_callee: 0,
        function: Function::default(),
        block: 0,
        scope: Scope::default(),
        is_used: Vec::new(),
        statements_left: 0,
        input: unset.clone(),
        output: unset,
        team: None,
    };
    generator.program();
    generator.program
}

impl Generator<'_> {
    fn has(&self, feature: Feature) -> bool {
        !self.without.contains(&feature)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// One of the words of a text.
    fn word(&mut self, words: &'static str) -> &'static str {
        self.choose(&words.split_whitespace().collect::<Vec<_>>())
    }

    /// The numbers up to `count`, at times shuffled but for the first few.
    fn layout(&mut self, count: usize, fixed: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        if self.rng.bool() {
            self.rng.shuffle(&mut order[fixed..]);
        }
        order
    }

    fn may_nest(&self) -> bool {
        self.scope.depth < DEEPEST_NESTING
    }

    fn program(&mut self) {
        self.program.threads = if self.one_in(8) && self.has(Feature::Threads) { MANY_THREADS } else { 1 };
        self.program.input = (0..objects::OBJECT_SIZE).map(|_| self.rng.u8(..)).collect();
        self.reserve_output(objects::OBJECT_SIZE, "the scratch memory".into());
        self.choose_palette();
        self.table = self.global(CONSTANT, objects::OBJECT_SIZE);
        if [Feature::Calls, Feature::Lifetimes, Feature::IndirectLifetimes].iter().all(|&each| self.has(each))
            && self.rng.bool()
        {
            self.marking_functions();
        }
        if self.has(Feature::Calls) && self.rng.bool() {
            self.callees();
        }
        self.kernel();
        self.program.layout = self.layout(self.program.functions.len(), 0);
        // A load of a short vector may be widened to its alignment.
        self.program.input.resize(self.program.input.len().next_multiple_of(16), 0);
    }

    fn kernel(&mut self) {
        let attributes = self.choose(&[["", ""], ["noalias readonly ", "noalias "], ["align 16 ", "align 16 "]]);
        let parameters =
            attributes.map(|attributes| Parameter { ty: Type::pointer(GENERIC), is_by_value: false, attributes });
        self.begin_function(Signature { parameters: parameters.into(), result: None });
        self.function.linkage = "ptx_kernel ";
        self.scope.is_uniform = true;
        if self.program.threads > 1 {
            self.form_team();
        }
        self.kernel_objects();
        self.statements_left = self.rng.u32(6..24);
        while self.statements_left > 0 {
            self.statement();
        }
        self.observe_team();
        self.observe_objects();
        self.end_function(None);
        self.program.output_size = self.program.output_size.next_multiple_of(16);
        self.space_outputs();
    }

    fn statements(&mut self, most: u32) {
        for _ in 0..self.rng.u32(1..=most).min(self.statements_left) {
            self.statement();
        }
    }

    fn statement(&mut self) {
        self.statements_left = self.statements_left.saturating_sub(1);
        if self.team.is_some() && self.one_in(3) {
            return self.cooperation();
        }
        match self.rng.u32(..22) {
            0..3 if self.may_nest() => self.control_flow(),
            3..9 => self.memory_operation(),
            9..11 if self.program.functions.len() > self.first_callee => self.call(),
            11 if self.has(Feature::Unions) => self.union(),
            12 if self.has(Feature::Lifetimes) && self.rng.bool() => self.lifetimes(),
            _ => self.computation(),
        }
    }
}
