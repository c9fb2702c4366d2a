//! The grid of operations by types.

use std::fmt;

use tdgen_rules::{Op, Query, Role, Shape, Traits, Type};

use super::{Explainer, Outcome};
use crate::Error;
use crate::check::has_variable;

/// One of each awkward kind, besides the types that the target names.
const SAMPLES: [&str; 10] = ["i3", "i24", "i96", "ptr", "p1", "v8i1", "v2i8", "v3i16", "v4i32", "v4f32"];

/// What each operation of LLVM IR comes to on each of some types. It displays as a grid of text.
pub struct Coverage<'t> {
    pub(super) explainer: Explainer<'t>,
    pub(super) columns: Vec<String>,
    /// A cell has a step for each `U` that goes with its `T`, and none outside the operation's domain.
    pub(super) rows: Vec<(Op, Vec<Vec<usize>>)>,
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
                let cells: Vec<Vec<usize>> = types.iter().map(|&ty| self.cell(op, ty, &usual)).collect();
                rows.extend(cells.iter().any(|cell| !cell.is_empty()).then_some((op, cells)));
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

    /// `U` ranges over the scalars among `others`, in as many lanes as `T` where the operation allows.
    fn cell(&mut self, op: Op, ty: Type, others: &[Type]) -> Vec<usize> {
        // A conversion of a type to itself is never asked for.
        let is_conversion = self.tables.signature(op).opposite.is_some();
        let accepted = |other| {
            Some([ty, other]).filter(|&types| self.tables.accepts(op, types) && !(is_conversion && other == ty))
        };
        let scalars = others.iter().filter(|other| !other.is_vector());
        let pairs: Vec<[Type; 2]> = match has_variable(&self.tables, op, 1) {
            true => scalars.filter_map(|&other| accepted(other.with_lanes(ty.lanes())).or(accepted(other))).collect(),
            false => accepted(Type::VOID).into_iter().collect(),
        };
        pairs.into_iter().map(|types| self.follow(Query { op, types, traits: Traits::NONE })).collect()
    }
}

impl Coverage<'_> {
    pub(super) fn outcome(&self, cell: &[usize]) -> Option<Outcome> {
        cell.iter().map(|&step| self.explainer.steps[step].outcome).max()
    }

    /// Each outcome, with its number of cells.
    pub(super) fn totals(&self) -> [(Outcome, usize); 5] {
        let outcomes = || self.rows.iter().flat_map(|(_, cells)| cells).filter_map(|cell| self.outcome(cell));
        Outcome::ALL.map(|outcome| (outcome, outcomes().filter(|&found| found == outcome).count()))
    }
}

impl fmt::Display for Coverage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ROWS_PER_HEADING: usize = 40;
        let name = |op| self.explainer.target.op_name(op);
        let width = self.rows.iter().map(|&(op, _)| name(op).len()).max().unwrap_or_default();
        writeln!(f, "Coverage for {}", self.explainer.machine_name())?;
        for rows in self.rows.chunks(ROWS_PER_HEADING) {
            writeln!(f, "\n{:width$} {}", "", self.columns.join(" "))?;
            for (op, cells) in rows {
                write!(f, "{:width$}", name(*op))?;
                for (cell, column) in cells.iter().zip(&self.columns) {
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
