//! Rules, sorted into each operation's runs by priority.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tdgen_rules::{Action, FeatureId, Op, Origin, Properties, Query, Rule, SetId, Shape, Span, TestId, Traits, Type};
use tdgen_rules::{TypeExpr, TypeId};

use super::blanks::Names;
use super::combines::Precedence;
use super::patterns::Matcher;
use super::{Author, Rank, Reader, Result, error_at, located, narrow, operations};
use crate::Diagnostic;
use crate::lang::{Dag, Record};

const GENERIC_RULES: &str = "generic/rules.td";

/// Which of an operation's runs a rule is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Run {
    Combines,
    Lowerings,
    Fusions,
}

struct Entry {
    op: Op,
    run: Run,
    rank: Rank,
    precedence: Precedence,
    rule: Rule,
}

impl<'r> Reader<'r> {
    pub(super) fn read_rules(&mut self) -> Result<()> {
        let (mut entries, mut intrinsics) = (Vec::new(), FxHashMap::default());
        let mut by_priority = false;
        for record in self.records.defs() {
            by_priority |= record.is_a("RankByPriority");
            if !record.is_a("Rule") {
                continue;
            }
            let rank = Rank::of(record, by_priority);
            let names = rank.and_then(|rank| self.read_rule(record, rank, &mut intrinsics, &mut entries));
            let names = names.map_err(|error| self.errors.push(located(error, record)));
            let written = self.written(record, names.unwrap_or_default());
            self.target.rules_written.push(written);
        }
        self.hash_spellings()?;
        entries.sort_by_key(|entry| {
            let rank = if entry.run == Run::Combines { entry.rank.among_combines() } else { entry.rank };
            (entry.op, entry.run, Reverse(rank), entry.precedence)
        });
        narrow(entries.len(), "rules")?;
        for run in entries.chunk_by(|a, b| (a.op, a.run) == (b.op, b.run)) {
            let operation = &mut self.target.operations[run[0].op.index()];
            *match run[0].run {
                Run::Combines => &mut operation.combines,
                Run::Lowerings => &mut operation.lowerings,
                Run::Fusions => &mut operation.fusions,
            } = Span(self.target.rules.len() as u32, run.len() as u16);
            self.target.rules.extend(run.iter().map(|entry| entry.rule));
            self.target.ranks.extend(run.iter().map(|entry| entry.rank));
        }
        self.target.shapes = self.shapes()?;
        self.number_named_blanks();
        Ok(())
    }

    /// Only types that `value` is defined on have a shape, as only theirs is checked.
    fn shapes(&self) -> Result<Vec<Shape>> {
        let value =
            self.op_named("value").ok_or_else(|| Diagnostic::error("the target lacks the operation `value`"))?;
        let (tables, universe) = (self.target.tables(), &self.target.universe);
        let shape = |class| {
            let query = Query { op: value, types: [universe.member(class), Type::VOID], traits: Traits::NONE };
            let is_defined = class >= universe.lane_counts.len() && tables.accepts(value, query.types);
            match tables.lowering(query, |_| true).map(|rule| tables.rules[rule.index()].action) {
                Some(Action::Hold(shape)) if is_defined => shape,
                _ => Shape::Unknown,
            }
        };
        narrow(universe.class_count(), "classes of types")?;
        Ok((0..universe.class_count()).map(shape).collect())
    }

    /// Returns the names that its pattern binds.
    fn read_rule(
        &mut self,
        record: Record<'r>,
        rank: Rank,
        intrinsics: &mut FxHashMap<&'r str, Op>,
        entries: &mut Vec<Entry>,
    ) -> Result<Vec<String>> {
        let (test, features) = self.target.conditions.when(&record.get::<Vec<_>>("When")?)?;
        let origin = self.origin(record)?;
        self.target.authors.push(rank.author);
        let is_borrowed = self.borrows_generic_rules && record.included_through().any(|name| name == GENERIC_RULES);
        self.target.may_be_dead.push(rank.author == Author::Shipped || is_borrowed);
        let plain = |types, action| Rule {
            types,
            test,
            features,
            pattern: Span::default(),
            guard: None,
            while_legalizing: false,
            reassociates: false,
            action,
            origin,
        };
        if record.is_a("TypeRule") {
            if (test, features) != (TestId(0), FeatureId(0)) {
                return Err(error_at(record, "a type is held in the same way everywhere, so this can have no `When`")
                    .help(
                        "pack it into a register for just those instructions, as nvptx/legalize/float_pairs.td does",
                    ));
            }
            let op =
                self.op_named("value").ok_or_else(|| error_at(record, "the target lacks the operation `value`"))?;
            let rule = plain([self.set_in(record, "TIn")?, SetId(0)], Action::Hold(self.shape(record)?));
            entries.push(Entry { op, run: Run::Lowerings, rank, precedence: Precedence::default(), rule });
            return Ok(Vec::new());
        }
        if record.is_a("OperationRule") {
            let rule = plain([self.set_in(record, "TIn")?, self.set_in(record, "UIn")?], self.shared_action(record)?);
            let ops = record.get::<Vec<Record>>("Ops")?;
            for op in ops {
                entries.push(Entry {
                    op: self.op(op)?,
                    run: Run::Lowerings,
                    rank,
                    precedence: Precedence::default(),
                    rule,
                });
            }
            return Ok(Vec::new());
        }
        let is_intrinsic = record.is_a("IntrinsicRule");
        let (matcher, guard) = if is_intrinsic {
            let op = self.intrinsic(record, intrinsics)?;
            let matcher = self.intrinsic_pattern(record, op)?;
            operations::check_is_kept(record, matcher.results, operations::intrinsic_properties(record)?)?;
            (matcher, None)
        } else {
            let matcher = self.pattern(record)?;
            let guard = record.get::<Option<Dag>>("If")?.map(|guard| self.expansion(record, guard, &matcher.names));
            (matcher, guard.transpose()?)
        };
        let action = self.pattern_action(record, &matcher)?;
        let run = match action {
            _ if record.is_a("Combine") => Run::Combines,
            _ if guard.is_some() => return Err(error_at(record, "only a `Combine` can have an `If`")),
            _ if is_intrinsic || matcher.pattern.is_empty() => Run::Lowerings,
            Action::Instruction(_) => Run::Fusions,
            _ => {
                return Err(error_at(
                    record,
                    "this pattern looks at its operands, so it needs a `Combine` or an `Instruction`",
                ));
            }
        };
        if self.target.freeze == Some(matcher.op) && run != Run::Combines {
            return Err(error_at(record, "legalizing drops each `freeze`, so only a `Combine` can match one"));
        }
        let mut rule = Rule { pattern: matcher.pattern, guard, ..plain(matcher.types, action) };
        let precedence = match run {
            Run::Combines => self.finish_combine(record, matcher.op, &mut rule)?,
            _ => Precedence::default(),
        };
        entries.push(Entry { op: matcher.op, run, rank, precedence, rule });
        Ok(matcher.names)
    }

    /// The signatures of an intrinsic share an operation, which has the effects of them all.
    fn intrinsic(&mut self, record: Record<'r>, known: &mut FxHashMap<&'r str, Op>) -> Result<Op> {
        let name = record.get("Name")?;
        let Some(&op) = known.get(name) else {
            return self.add_intrinsic(record).inspect(|&op| _ = known.insert(name, op));
        };
        let (operation, this) = (&mut self.target.operations[op.index()], operations::intrinsic_properties(record)?.0);
        let (all, promises) = (operation.properties.0, Properties::SPECULATABLE.0 | Properties::ARITHMETIC.0);
        operation.properties.0 = (all | this) & !promises | all & this;
        operation.result_bits = operation.result_bits.max(operations::result_bits(record)?);
        Ok(op)
    }

    fn origin(&mut self, record: Record) -> Result<u16> {
        let position = self.records.position(record.location());
        let relative = self.relative(&position.path);
        self.target.origins.push(Origin(self.target.text.add(relative.as_bytes())?, position.line as u32));
        self.target.rule_locations.push(record.location());
        narrow(self.target.origins.len() - 1, "rules")
    }

    fn shape(&mut self, record: Record<'r>) -> Result<Shape> {
        Ok(if record.is_a("RegisterClass") {
            let class = u8::try_from(self.target.register_classes.len());
            self.target.register_classes.push(record.name().to_owned());
            self.target.register_declarations.push(record.get::<&str>("Declaration")?.to_owned());
            Shape::Register(class.map_err(|_| error_at(record, "a target has at most 256 register classes"))?)
        } else if record.is_a("WidenType") {
            let holder = self.type_in(record, "To")?;
            if self.asks_for_holder(holder) {
                return Err(error_at(record, "this rule defines `Holder`, so it cannot use it"));
            }
            Shape::Widened(holder)
        } else if record.is_a("SplitType") {
            Shape::Pieces(lanes_of_piece(record)?)
        } else if record.is_a("HalveType") {
            Shape::Halves
        } else {
            Shape::Bits
        })
    }

    fn asks_for_holder(&self, ty: TypeId) -> bool {
        use TypeExpr::*;
        match self.target.types[ty.index()] {
            Holder(_) => true,
            Variable(_) | Fixed(_) | PointerIn(_) => false,
            Half(of) | Double(of) | NextPowerOfTwo(of) | Element(of) | IntsLike(of) | AllBits(of) => {
                self.asks_for_holder(of)
            }
            Like(of, element) => self.asks_for_holder(of) || self.asks_for_holder(element),
        }
    }

    fn shared_action(&mut self, record: Record<'r>) -> Result<Action> {
        const PLAIN: [(&str, Action); 5] = [
            ("Split", Action::Split),
            ("Scalarize", Action::Scalarize(1)),
            ("Bitcast", Action::Bitcast),
            ("Chunk", Action::Chunk),
            ("DeclareBytes", Action::DeclareBytes),
        ];
        let mut text = |field| self.target.text.add(record.get::<&str>(field)?.as_bytes());
        Ok(if let Some(&(_, action)) = PLAIN.iter().find(|(class, _)| record.is_a(class)) {
            action
        } else if record.is_a("Unsupported") {
            Action::Unsupported(text("Reason")?)
        } else if record.is_a("Todo") {
            Action::Todo(text("Reason")?)
        } else if record.is_a("Declare") {
            Action::Declare(text("Directive")?, self.type_in(record, "As")?)
        } else if record.is_a("InPieces") {
            Action::Scalarize(lanes_of_piece(record)?)
        } else if record.is_a("Reduce") {
            Action::Reduce(self.op(record.get("Step")?)?)
        } else {
            Action::Widen(self.type_in(record, "Variable")?.0.min(1) as u8, self.type_in(record, "To")?)
        })
    }

    fn pattern_action(&mut self, record: Record<'r>, matcher: &Matcher) -> Result<Action> {
        Ok(if record.is_a("Alias") {
            Action::Alias
        } else if record.is_a("NamedIntrinsic") {
            self.named_intrinsics.insert(self.target.origins.len() - 1, record);
            Action::Instruction(Span::default())
        } else if record.is_a("Instruction") || record.is_a("Intrinsic") {
            Action::Instruction(self.template(record, &Names::of(record, matcher))?)
        } else {
            Action::Expand(self.expansion(record, record.get("Expansion")?, &matcher.names)?)
        })
    }
}

fn lanes_of_piece(record: Record) -> Result<u16> {
    let lanes = u16::try_from(record.get::<u32>("Lanes")?).ok().filter(|&lanes| lanes > 0);
    lanes.ok_or_else(|| error_at(record, "a piece must have at least one lane"))
}
