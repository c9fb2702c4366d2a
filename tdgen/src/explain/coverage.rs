//! The grid of operations by types.

use std::fmt;

use tdgen_rules::{Op, Query, Role, RuleId, Shape, Traits, Type};

use super::{Explainer, Outcome};
use crate::Error;
use crate::check::has_variable;

/// One of each awkward kind, besides the types that the target names.
const SAMPLES: [&str; 10] = ["i3", "i24", "i96", "ptr", "p1", "v8i1", "v2i8", "v3i16", "v4i32", "v4f32"];

/// What each operation of LLVM IR comes to on each of some types. It displays as a grid of text.
pub struct Coverage<'t> {
    pub(super) explainer: Explainer<'t>,
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Row>,
}

/// An operation, with those `U`s that come to the same.
pub(super) struct Row {
    pub op: Op,
    /// Empty if that is all of them.
    others: Vec<Type>,
    /// For each column, a step for each `U` that goes with its `T`. There are none outside the operation's domain.
    pub cells: Vec<Vec<usize>>,
}

/// What one query of a [`Coverage`] comes to.
pub struct Finding<'t> {
    pub query: Query,
    /// As in the grid.
    pub mark: char,
    /// The rule that takes it.
    pub rule: Option<RuleId>,
    /// Why it is refused.
    pub reason: Option<&'t str>,
}

impl<'t> Explainer<'t> {
    /// With no `types`, the columns are the target's scalars, the vectors in its registers, and some awkward types.
    pub fn coverage(mut self, types: &[&str]) -> Result<Coverage<'t>, Error> {
        let usual = self.usual_types();
        let types = types.iter().map(|name| self.find_type(name)).collect::<Result<Vec<_>, _>>();
        let types = Some(types.map_err(Error::unlocated)?).filter(|types| !types.is_empty()).unwrap_or(usual.clone());
        let mut rows = Vec::new();
        for (source, op) in self.target.operation_sources.iter().zip((0..=u16::MAX).map(Op)) {
            if source.is_root && self.tables.operation(op).role == Role::Generic && has_variable(&self.tables, op, 0) {
                rows.extend(self.rows(op, &types, &usual));
            }
        }
        let columns = types.iter().map(|&ty| self.target.universe.name_of(ty)).collect();
        Ok(Coverage { explainer: self, columns, rows })
    }

    pub(super) fn usual_types(&self) -> Vec<Type> {
        let universe = &self.target.universe;
        let is_usual = |ty: &Type| match self.tables.shape(*ty) {
            Shape::Unknown => false,
            // An opaque type without a spelling is not in IR.
            _ if universe.spellings.contains(&(*ty, String::new())) => false,
            shape => !ty.is_vector() || matches!(shape, Shape::Register(_)),
        };
        let named = universe.named_types.iter().map(|&(_, ty)| ty).filter(is_usual);
        let mut types: Vec<Type> = named.chain(SAMPLES.iter().filter_map(|name| self.find_type(name).ok())).collect();
        types.sort_by_key(|&ty| (ty.is_vector(), ty.kind() as u8, ty.element_bits(), ty));
        types.dedup();
        types
    }

    /// `U` ranges over the scalars among `others`. Those share a row that never give one column different marks.
    fn rows(&mut self, op: Op, types: &[Type], others: &[Type]) -> Vec<Row> {
        let others = if has_variable(&self.tables, op, 1) { others } else { &[Type::VOID] };
        let mut rows = Vec::<Row>::new();
        for &other in others.iter().filter(|other| !other.is_vector()) {
            let steps = Vec::from_iter(types.iter().map(|&ty| self.cell(op, ty, other)));
            if steps.iter().all(Option::is_none) {
                continue;
            }
            let agrees = |(cell, step): (&Vec<usize>, &Option<usize>)| {
                cell.first().zip(*step).is_none_or(|(&a, b)| self.steps[a].outcome == self.steps[b].outcome)
            };
            let index = rows.iter().position(|row| row.cells.iter().zip(&steps).all(agrees)).unwrap_or_else(|| {
                rows.push(Row { op, others: Vec::new(), cells: vec![Vec::new(); types.len()] });
                rows.len() - 1
            });
            rows[index].others.push(other);
            rows[index].cells.iter_mut().zip(steps).for_each(|(cell, step)| cell.extend(step));
        }
        if let [only] = &mut rows[..] {
            only.others.clear();
        }
        rows
    }

    /// `U` has as many lanes as `T` where the operation allows.
    fn cell(&mut self, op: Op, ty: Type, other: Type) -> Option<usize> {
        // A conversion of a type to itself is never asked for.
        let is_conversion = self.tables.signature(op).opposite.is_some();
        let alike = (other != Type::VOID).then(|| other.with_lanes(ty.lanes()));
        let mut others = alike.into_iter().chain([other]);
        let other = others.find(|&other| self.tables.accepts(op, [ty, other]) && !(is_conversion && other == ty))?;
        Some(self.follow(self.with_usual_traits(Query { op, types: [ty, other], traits: Traits::NONE })))
    }
}

impl<'t> Coverage<'t> {
    /// Each query of each cell.
    pub fn findings(&self) -> impl Iterator<Item = Finding<'t>> {
        self.rows.iter().flat_map(|row| row.cells.concat()).map(|index| {
            let step = &self.explainer.steps[index];
            Finding {
                query: step.query,
                mark: step.outcome.mark(),
                rule: step.rule,
                reason: self.explainer.reason(index),
            }
        })
    }

    pub(super) fn outcome(&self, cell: &[usize]) -> Option<Outcome> {
        cell.first().map(|&step| self.explainer.steps[step].outcome)
    }

    /// Such as `add`, or `fptrunc (f32 f64)`.
    pub(super) fn label(&self, row: &Row) -> String {
        let target = self.explainer.target;
        let (name, others) = (target.op_name(row.op), row.others.iter().map(|&ty| target.universe.name_of(ty)));
        if row.others.is_empty() { name.into() } else { format!("{name} ({})", Vec::from_iter(others).join(" ")) }
    }

    /// Each outcome, with its number of cells.
    pub(super) fn totals(&self) -> [(Outcome, usize); 5] {
        let outcomes = || self.rows.iter().flat_map(|row| &row.cells).filter_map(|cell| self.outcome(cell));
        Outcome::ALL.map(|outcome| (outcome, outcomes().filter(|&found| found == outcome).count()))
    }
}

impl fmt::Display for Coverage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ROWS_PER_HEADING: usize = 40;
        let width = self.rows.iter().map(|row| self.label(row).len()).max().unwrap_or_default();
        writeln!(f, "Coverage for {}", self.explainer.machine_name())?;
        for rows in self.rows.chunks(ROWS_PER_HEADING) {
            writeln!(f, "\n{:width$} {}", "", self.columns.join(" "))?;
            for row in rows {
                write!(f, "{:width$}", self.label(row))?;
                for (cell, column) in row.cells.iter().zip(&self.columns) {
                    write!(f, " {:>1$}", self.outcome(cell).map_or('.', Outcome::mark), column.len())?;
                }
                writeln!(f)?;
            }
        }
        let totals =
            self.totals().map(|(outcome, count)| format!("{} {} ({count})", outcome.mark(), outcome.meaning()));
        writeln!(f, "\n{}   . not defined", totals.join("   "))
    }
}
