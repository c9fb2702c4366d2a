//! Trees of operations, which can be both written as IR and evaluated by the reference.

use std::collections::BTreeSet;

use fastrand::Rng;
use testkit::reference::{NoValue, Scalar, Type, Value, flag_holds, spell};

use crate::kernel::{Agreement, Job, Kernel};
use crate::mathematics;
use crate::types::random_value;

/// To find inputs for which an expression is defined.
const ATTEMPTS: usize = 100;
const VARIED_LANES: usize = 12;

/// They allow results that are only close.
pub const INEXACT_FLAGS: [&str; 4] = ["afn", "arcp", "contract", "reassoc"];

#[derive(Clone)]
pub enum Expression {
    Input(usize, Type),
    Constant(Value),
    Apply { name: &'static str, flags: Vec<&'static str>, operands: Vec<Expression>, ty: Type },
}

/// The meaning of single operations.
pub type Semantics<'a> = &'a dyn Fn(&str, &[&Value], &Type) -> Result<Value, NoValue>;

pub fn apply(name: &'static str, operands: impl Into<Vec<Expression>>, ty: &Type) -> Expression {
    Expression::Apply { name, flags: Vec::new(), operands: operands.into(), ty: ty.clone() }
}

pub fn number(ty: &Type, number: i64) -> Expression {
    Expression::Constant(Value::splat(ty, number))
}

impl Expression {
    pub fn ty(&self) -> &Type {
        match self {
            Expression::Input(_, ty) | Expression::Constant(Value { ty, .. }) | Expression::Apply { ty, .. } => ty,
        }
    }

    pub fn flagged(mut self, more: impl IntoIterator<Item = &'static str>) -> Expression {
        if let Expression::Apply { flags, .. } = &mut self {
            flags.extend(more);
        }
        self
    }

    /// Whether any operation in the tree has the flag.
    pub fn has_flag(&self, flag: &str) -> bool {
        let Expression::Apply { flags, operands, .. } = self else { return false };
        flags.contains(&flag) || operands.iter().any(|inner| inner.has_flag(flag))
    }

    pub fn evaluate(&self, inputs: &[Value], semantics: Semantics) -> Result<Value, NoValue> {
        match self {
            Expression::Input(index, _) => Ok(inputs[*index].clone()),
            Expression::Constant(value) => Ok(value.clone()),
            Expression::Apply { name, flags, operands, ty } => {
                let values: Result<Vec<_>, _> =
                    operands.iter().map(|inner| inner.evaluate(inputs, semantics)).collect();
                let values = values?;
                let values: Vec<&Value> = values.iter().collect();
                let result = semantics(name, &values, ty)?;
                let promises_nothing = |flag: &&str| *flag == "nsz" || INEXACT_FLAGS.contains(flag);
                let holds = |flag: &&str| promises_nothing(flag) || flag_holds(flag, name, &values, &result);
                if flags.iter().all(holds) { Ok(result) } else { Err(NoValue::Undefined) }
            }
        }
    }

    fn write(&self, kernel: &mut Kernel, declarations: &mut BTreeSet<String>) -> String {
        match self {
            Expression::Input(index, ty) => {
                kernel.inputs.resize(kernel.inputs.len().max(index + 1), ty.clone());
                kernel.inputs[*index] = ty.clone();
                format!("%x{index}")
            }
            Expression::Constant(value) => value.to_string(),
            Expression::Apply { name, flags, operands, ty } => {
                let operands: Vec<_> =
                    operands.iter().map(|inner| (inner.ty(), inner.write(kernel, declarations))).collect();
                let (spelling, result) = (spell(name, flags, &operands, ty), format!("%v{}", kernel.body.len()));
                declarations.extend(spelling.declaration);
                kernel.line(format!("{result} = {}", spelling.instruction));
                result
            }
        }
    }

    /// A kernel that computes it, with no jobs yet.
    pub fn kernel(&self) -> Kernel {
        let moves_bits = matches!(self, Expression::Apply { name: "fneg" | "llvm.fabs" | "llvm.copysign", operands, .. }
            if operands.iter().all(|operand| matches!(operand, Expression::Input(..))));
        let agreement = if moves_bits { Agreement::Bits } else { Agreement::Numbers };
        let (mut kernel, mut declarations) = (Kernel { agreement, ..Kernel::default() }, BTreeSet::new());
        let result = self.write(&mut kernel, &mut declarations);
        kernel.output(self.ty(), result);
        kernel.globals = declarations.into_iter().map(|line| line + "\n").collect();
        kernel
    }

    /// A kernel with up to `count` jobs. It has none if the expression seems never to be defined.
    pub fn with_jobs(&self, count: usize, rng: &mut Rng) -> Result<Kernel, NoValue> {
        self.with_semantics(&mathematics::evaluate, count, rng)
    }

    pub fn with_semantics(&self, semantics: Semantics, count: usize, rng: &mut Rng) -> Result<Kernel, NoValue> {
        let mut kernel = self.kernel();
        for _ in 0..if kernel.inputs.is_empty() { 1 } else { count } {
            match self.draw(&kernel.inputs, semantics, rng) {
                Ok(job) => kernel.jobs.push(job),
                Err(NoValue::Undefined) => {}
                Err(unknown) => return Err(unknown),
            }
        }
        Ok(kernel)
    }

    /// A kernel for a rule that may round in other ways. Its floats are a few quarters, so that any way comes close.
    pub fn with_mild_jobs(&self, count: usize, rng: &mut Rng) -> Kernel {
        let mut kernel = Kernel { agreement: Agreement::Approximate, ..self.kernel() };
        let finitely = |name: &str, operands: &[&Value], ty: &Type| {
            let result = mathematics::evaluate_truly(name, operands, ty)?;
            let is_finite = ["nnan", "ninf"].iter().all(|flag| flag_holds(flag, name, operands, &result));
            if is_finite { Ok(result) } else { Err(NoValue::Undefined) }
        };
        let mut mild = |ty: &Type| match ty.scalar() {
            Some(Scalar::Float(format)) => {
                let lanes = ty.scalars().into_iter().map(|_| format.nearest(f64::from(rng.i32(-4..=12)) / 4.0));
                Value { ty: ty.clone(), lanes: lanes.collect() }
            }
            _ => Value::splat(ty, rng.i32(0..4)),
        };
        let job = |_| {
            let inputs: Vec<Value> = kernel.inputs.iter().map(&mut mild).collect();
            Some(Job { outputs: vec![self.evaluate(&inputs, &finitely).ok()?], inputs })
        };
        kernel.jobs = (0..ATTEMPTS).filter_map(job).take(count).collect();
        kernel
    }

    /// Random lanes are seldom all defined, so after a first try they start equal, and then change one by one.
    fn draw(&self, types: &[Type], semantics: Semantics, rng: &mut Rng) -> Result<Job, NoValue> {
        let job = |inputs: Vec<Value>| Ok(Job { outputs: vec![self.evaluate(&inputs, semantics)?], inputs });
        let mut found = job(random_inputs(types, rng));
        if !matches!(found, Err(NoValue::Undefined)) {
            return found;
        }
        for _ in 0..ATTEMPTS {
            let splat = |value: Value| Value { lanes: vec![value.lanes[0].clone(); value.lanes.len()], ..value };
            found = found.or_else(|_| job(random_inputs(types, rng).into_iter().map(splat).collect()));
        }
        let mut found = found?;
        let lanes = types.iter().map(|ty| ty.scalars().len()).max().unwrap_or(0);
        for lane in (1..lanes.min(VARIED_LANES)).flat_map(|lane| [lane; 3]) {
            let mut inputs = found.inputs.clone();
            for (input, other) in
                inputs.iter_mut().zip(random_inputs(types, rng)).filter(|(input, _)| lane < input.lanes.len())
            {
                input.lanes[lane] = other.lanes[lane].clone();
            }
            found = job(inputs).unwrap_or(found);
        }
        Ok(found)
    }
}

/// The first two are often equal, or differ in one bit.
fn random_inputs(types: &[Type], rng: &mut Rng) -> Vec<Value> {
    let mut inputs: Vec<Value> = types.iter().map(|ty| random_value(ty, rng)).collect();
    if let [first, second, ..] = &mut inputs[..]
        && first.ty == second.ty
        && rng.u32(..4) == 0
    {
        *second = first.clone();
        if let (Some(Scalar::Int(bits)), true) = (first.ty.scalar(), rng.bool()) {
            let (lane, bit) = (&mut second.lanes[0], rng.u64(..u64::from(bits)));
            lane.set_bit(bit, !lane.bit(bit));
        }
    }
    inputs
}
