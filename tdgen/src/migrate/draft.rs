//! The extension of one target, revised until it does on the release what the copy did, and evaluates today.
//!
//! A statement that only adds is kept as the user wrote it. Every other change is spelt record by record. A trial that
//! finds fault with a piece takes it one step down: from a statement to its records, to more of their fields spelt out,
//! and at last to a report. So the trials end.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use super::changes::{Action, changes};
use super::spell::{Speller, quoted};
use super::version::{Version, wordings};
use crate::diagnostic::Severity;
use crate::extension::{Fingerprints, SCHEMA, apply_edits, is_shipped};
use crate::lang::{Folder, Loader, Record, Statement, Superclass};
use crate::{Diagnostic, Error};

/// One target in the three versions that a migration knows.
pub struct Versions<'r> {
    pub main: &'r str,
    pub schema: &'r FxHashSet<&'r str>,
    pub copy: Version<'r>,
    pub release: Version<'r>,
    pub today: Version<'r>,
    pub release_name: &'r str,
    pub release_files: &'r Folder,
    pub shipped: &'r Folder,
}

struct Change<'r> {
    def: Record<'r>,
    action: Action<'r>,
    /// The fields that its classes do not give it outside the copy.
    forced: Vec<&'r str>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Carried,
    /// Today's target has no use or no place for it. Trials on the release keep it, as others may refer to it.
    Left,
    Unwritable,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Piece {
    Statement(usize),
    Change(usize),
}

#[derive(Default)]
struct Text {
    text: String,
    /// For each line.
    pieces: Vec<Option<Piece>>,
}

impl Text {
    fn push(&mut self, piece: Option<Piece>, lines: &str) {
        for line in lines.lines() {
            self.text.extend([line, "\n"]);
            self.pieces.push(piece);
        }
    }

    fn piece_at(&self, line: usize) -> Option<Piece> {
        *self.pieces.get(line - 1)?
    }
}

pub struct Draft<'r> {
    versions: &'r Versions<'r>,
    changes: Vec<Change<'r>>,
    /// For each statement of the copy: its changes, and its text if that is kept.
    changes_of: Vec<Vec<usize>>,
    kept: Vec<Option<&'r str>>,
    /// The statement of each class and variable that the release lacks or words in another way.
    edited_definitions: FxHashMap<&'r str, usize>,
    report: &'r mut Report,
}

impl<'r> Draft<'r> {
    pub fn new(versions: &'r Versions<'r>, report: &'r mut Report) -> Self {
        let Versions { copy, release, .. } = versions;
        let found = changes(copy, release);
        let change = |(def, action)| Change { def, action, forced: Vec::new(), state: State::Carried };
        let changes: Vec<Change> = found.list.into_iter().map(change).collect();
        let (mut changes_of, mut not_added) = (vec![Vec::new(); copy.statements.len()], vec![0; copy.statements.len()]);
        copy.defs().for_each(|def| not_added[copy.statement_of(def)] += 1);
        for (index, change) in changes.iter().enumerate().filter(|(_, change)| change.action != Action::Remove) {
            changes_of[copy.statement_of(change.def)].push(index);
            not_added[copy.statement_of(change.def)] -= usize::from(change.action == Action::Add);
        }

        let released = wordings(release.records);
        let released_names: FxHashSet<&str> = release.statements.iter().flat_map(Statement::definitions).collect();
        let (mut kept, mut edited_definitions) = (Vec::new(), FxHashMap::default());
        for (index, statement) in copy.statements.iter().enumerate() {
            let is_edited = !released.contains(&statement.words().collect::<Vec<_>>());
            let names = if is_edited { statement.definitions() } else { Vec::new() };
            edited_definitions.extend(names.iter().map(|&name| (name, index)));
            let redefined = names.iter().find(|name| released_names.contains(*name));
            if let Some(name) = redefined {
                let warning = Diagnostic::new(Severity::Warning, format!("an extension cannot change `{name}`"))
                    .label(statement.location(), "")
                    .note("what your edit did to the release's records is carried over, but it reaches no later ones");
                report.add(copy.records, warning);
            }
            kept.push(statement.text().filter(|_| is_edited && redefined.is_none() && not_added[index] == 0));
        }
        for def in found.displaced {
            let warning =
                Diagnostic::new(Severity::Warning, "this record cannot keep its place among those of its kind")
                    .label(def.location(), "")
                    .note("the shipped records keep their order, and yours come after them");
            report.add(copy.records, warning);
        }
        Draft { versions, changes, changes_of, kept, edited_definitions, report }
    }

    /// What follows the `include`, and whether that adds rules.
    pub fn finish(mut self) -> Result<(String, bool), Error> {
        while self.try_on_release()? || self.try_today()? {}
        let is_added_rule = |change: &Change| change.action == Action::Add && change.def.is_a("Rule");
        Ok((self.write("", true).text, self.changes.iter().any(is_added_rule)))
    }

    fn write(&mut self, head: &str, for_today: bool) -> Text {
        let mut text = Text::default();
        text.push(None, head);
        let removals = (0..self.changes.len()).filter(|&index| self.changes[index].action == Action::Remove).collect();
        self.write_changes(&mut text, removals, for_today);
        for index in 0..self.kept.len() {
            match self.kept[index] {
                Some(written) => text.push(Some(Piece::Statement(index)), &format!("\n{written}")),
                None => self.write_changes(&mut text, self.changes_of[index].clone(), for_today),
            }
        }
        text
    }

    fn write_changes(&mut self, text: &mut Text, indices: Vec<usize>, for_today: bool) {
        let mut last_place = String::new();
        for index in indices {
            let Change { def, action, state, .. } = self.changes[index];
            if state == State::Unwritable || state == State::Left && for_today {
                continue;
            }
            let Some(spelt) = self.spell(&self.changes[index]) else {
                self.give_up(index, State::Unwritable, Severity::Error, "it holds a value that no text gives");
                continue;
            };
            let position = self.version_of(action).records.outermost_position(def.location());
            let place = format!("{}:{}", def.included_through().next().unwrap_or_default(), position.line);
            if place != last_place {
                let verb = if action == Action::Remove { "Deleted from" } else { "From" };
                text.push(None, &format!("\n// {verb} {place}."));
                last_place = place;
            }
            text.push(Some(Piece::Change(index)), &spelt);
        }
    }

    fn version_of(&self, action: Action) -> &'r Version<'r> {
        if action == Action::Remove { &self.versions.release } else { &self.versions.copy }
    }

    fn spell(&self, &Change { def, action, ref forced, .. }: &Change<'r>) -> Option<String> {
        let name = def.has_own_name().then(|| quoted(def.name()));
        let fields = self.changed_fields(def, action);
        let list = fields.as_ref().map(|fields| fields.iter().copied().map(quoted).collect::<Vec<_>>().join(", "));
        let marker = match (action, name, list) {
            (Action::Add, ..) => None,
            (Action::Remove, Some(name), _) => return Some(format!("def : Remove<{name}>;")),
            (Action::Remove, None, _) => Some("Remove".into()),
            (_, None, None) => Some("Replace".into()),
            (_, None, Some(list)) => Some(format!("Replace<fields = [{list}]>")),
            (_, Some(name), None) => Some(format!("Replace<{name}>")),
            (_, Some(name), Some(list)) => Some(format!("Replace<{name}, [{list}]>")),
        };
        // A row is found by its first column.
        let first_column = def.get::<Vec<&str>>("Columns").ok().and_then(|columns| columns.first().copied());
        let is_needed =
            |field: &str| fields.as_ref().is_none_or(|all| all.contains(&field) || first_column == Some(field));
        let mut speller = Speller { is_usable: &|class| self.is_usable(class, action), text: String::new() };
        speller.def(def, marker.as_deref(), forced, is_needed).ok().map(|()| speller.text)
    }

    /// Unless all of the record is to be replaced. The other fields may have changed since the release.
    fn changed_fields(&self, def: Record<'r>, action: Action<'r>) -> Option<Vec<&'r str>> {
        let Action::Replace(old) = action else { return None };
        let Versions { copy, release, .. } = self.versions;
        let is_alike = self.schema_classes(def) == self.schema_classes(old)
            && def.fields().all(|(field, _)| old.value(field).is_some());
        let differs = |field: &&str| copy.prints.field(def, field) != release.prints.field(old, field);
        let fields: Vec<&str> = def.fields().map(|(field, _)| field).filter(differs).collect();
        (is_alike && !fields.is_empty() && (def.has_own_name() || !def.is_a("Rule"))).then_some(fields)
    }

    fn schema_classes<'a>(&self, def: Record<'a>) -> FxHashSet<&'a str> {
        def.classes().filter(|class| self.versions.schema.contains(class)).collect()
    }

    fn is_usable(&self, class: Superclass, action: Action) -> bool {
        match self.edited_definitions.get(class.name()).filter(|_| action != Action::Remove) {
            _ if self.versions.schema.contains(class.name()) => true,
            Some(&statement) => self.kept[statement].is_some(),
            None => self.versions.today.records.parameter_count(class.name()) == Some(class.parameter_count()),
        }
    }

    /// Says whether the draft has changed.
    fn try_on_release(&mut self) -> Result<bool, Error> {
        let Versions { main, copy, schema, release_files, shipped, .. } = self.versions;
        let text = self.write(&format!("include \"{main}\"\ninclude \"{SCHEMA}\""), false);
        let loader = Loader::searching(vec![(*release_files).clone(), (*shipped).clone()]);
        let records = match loader.load_str("draft", &text.text) {
            Ok(records) => records,
            Err(error) => return self.blame(&text, error, |this, index, why| this.cannot_write(index, why)),
        };
        let prints = Fingerprints::new(&records, &|class| schema.contains(class));
        let mut made = FxHashMap::<Piece, Vec<Record>>::default();
        for def in records.defs().filter(|&def| !def.is_value() && !is_shipped(def)) {
            let piece = text.piece_at(records.outermost_position(def.location()).line);
            piece.into_iter().for_each(|piece| made.entry(piece).or_default().push(def));
        }
        let mut has_changed = false;
        for statement in 0..self.kept.len() {
            let wanted = self.changes_of[statement].iter().map(|&index| copy.prints.whole(self.changes[index].def));
            let got = made.get(&Piece::Statement(statement)).into_iter().flatten().map(|&def| prints.whole(def));
            if self.kept[statement].is_some() && !wanted.eq(got) {
                (self.kept[statement], has_changed) = (None, true);
            }
        }
        for index in 0..self.changes.len() {
            let Change { def, action, .. } = self.changes[index];
            let Some(&[got]) = made.get(&Piece::Change(index)).map(Vec::as_slice) else { continue };
            if action == Action::Remove && def.has_own_name() {
                continue;
            }
            let wanted = &self.version_of(action).prints;
            let replaced = self.changed_fields(def, action);
            let is_left_out =
                |field| got.value(field).is_none() && replaced.as_ref().is_some_and(|all| !all.contains(&field));
            let differs = |field: &&'r str| wanted.field(def, field) != prints.field(got, field) && !is_left_out(field);
            let wrong: Vec<&str> = def.fields().map(|(field, _)| field).filter(differs).collect();
            has_changed |= !wrong.is_empty();
            if wrong.iter().any(|field| !self.changes[index].forced.contains(field)) {
                self.changes[index].forced.extend(wrong);
            } else if let Some(field) = wrong.first() {
                self.cannot_write(index, &format!("`{field}` holds a value of a class that you changed"));
            }
        }
        Ok(has_changed)
    }

    fn try_today(&mut self) -> Result<bool, Error> {
        let text = self.write(&format!("include \"{}\"", self.versions.main), true);
        let records = Loader::searching(vec![self.versions.shipped.clone()]).load_str("draft", &text.text);
        match records.and_then(|records| apply_edits(&records).map(drop).map_err(|errors| records.report(errors))) {
            Ok(()) => Ok(false),
            Err(error) => self.blame(&text, error, Self::does_not_fit),
        }
    }

    fn blame(&mut self, text: &Text, error: Error, demote: impl Fn(&mut Self, usize, &str)) -> Result<bool, Error> {
        let errors = error.0.iter().filter(|error| error.severity == Severity::Error);
        let faults: Vec<_> =
            errors.filter_map(|error| Some((text.piece_at(error.root_line?)?, &error.message))).collect();
        // A record may fail only because a statement before it did.
        let has_statement = faults.iter().any(|(piece, _)| matches!(piece, Piece::Statement(_)));
        let mut blamed = FxHashSet::default();
        for (piece, why) in faults.into_iter().filter(|(piece, _)| blamed.insert(*piece)) {
            match piece {
                Piece::Statement(index) => self.kept[index] = None,
                Piece::Change(_) if has_statement => {}
                Piece::Change(index) => demote(self, index, why),
            }
        }
        if blamed.is_empty() { Err(error) } else { Ok(true) }
    }

    fn cannot_write(&mut self, index: usize, why: &str) {
        self.give_up(index, State::Unwritable, Severity::Error, why);
    }

    /// For a change that was right for the release, and fails on today's target.
    fn does_not_fit(&mut self, index: usize, why: &str) {
        let (Change { def, action, .. }, Versions { copy, today, .. }) = (&self.changes[index], self.versions);
        let (def, action) = (*def, *action);
        let namesake = today.records.def(def.name()).filter(|_| def.has_own_name());
        let is_equal =
            |other| def.fields().all(|(field, _)| copy.prints.field(def, field) == today.prints.field(other, field));
        match (action, namesake) {
            (Action::Add, Some(other)) if is_equal(other) => self.changes[index].state = State::Left,
            (Action::Remove, None) => self.give_up(index, State::Left, Severity::Warning, why),
            (Action::Replace(_), None) => {
                self.changes[index].action = Action::Add;
                let warning = Diagnostic::new(Severity::Warning, "what you changed is no longer shipped as it was")
                    .label(def.location(), "this is carried over as an addition")
                    .note(why);
                self.report.add(copy.records, warning);
            }
            _ => self.give_up(index, State::Left, Severity::Error, why),
        }
    }

    fn give_up(&mut self, index: usize, state: State, severity: Severity, why: &str) {
        let Change { def, action, .. } = self.changes[index];
        self.changes[index].state = state;
        let (what, label) = match action {
            Action::Add => ("this record", String::new()),
            Action::Replace(_) => ("the change to this record", String::new()),
            Action::Remove => ("the deletion of this record", format!("as {} has it", self.versions.release_name)),
        };
        let diagnostic = Diagnostic::new(severity, format!("cannot carry over {what}")).label(def.location(), label);
        self.report.add(self.version_of(action).records, diagnostic.note(why));
    }
}
