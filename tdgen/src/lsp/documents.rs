//! The open documents, and the evaluations that they are part of. Those are made when they are first needed.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::project::Project;
use super::protocol::{point_of, uri_of};
use crate::extension::{Checked, base_of};
use crate::lang::Unsaved;
use crate::lang::analysis::{Analysis, offset_in};
use crate::{Error, Metadata};

/// Of the files that may include a document.
const MOST_TRIED: usize = 4;

pub struct Document {
    pub uri: String,
    pub version: Value,
    text: String,
    /// The file that is evaluated for it.
    root: PathBuf,
    /// It is known whether that should be itself.
    is_settled: bool,
    pub needs_diagnostics: bool,
}

pub struct Evaluation {
    pub analysis: Analysis,
    root: PathBuf,
    checked: OnceCell<Option<Result<Checked, Error>>>,
}

impl Evaluation {
    /// Nothing unless it is a whole target, and evaluates.
    pub fn checked(&self) -> Option<&Result<Checked, Error>> {
        let records = &self.analysis.records;
        let is_target = || {
            let has_any = |class| records.derived_from(class).next().is_some();
            let is_whole = Metadata::is_in(records) && has_any("HiddenArgument")
                || records.has_class("Combine") && has_any("Processor");
            base_of(records).is_some() || is_whole
        };
        let check = || (self.analysis.error_count() == 0 && is_target()).then(|| Checked::new(records, &self.root));
        self.checked.get_or_init(check).as_ref()
    }
}

pub struct Documents {
    pub project: Project,
    pub open: BTreeMap<PathBuf, Document>,
    pub unsaved: Unsaved,
    /// By their roots.
    evaluations: BTreeMap<PathBuf, Rc<Evaluation>>,
    /// Freeing them waits until the editor has its answer.
    pub outdated: Vec<Rc<Evaluation>>,
}

impl Documents {
    pub fn new(project: Project) -> Documents {
        let (open, unsaved, evaluations, outdated) = Default::default();
        Documents { project, open, unsaved, evaluations, outdated }
    }

    pub fn open(&mut self, path: PathBuf, uri: &str, text: &str, version: Value) {
        self.project.read_commands(&path);
        let (is_settled, root) = (self.project.is_built(&path), path.clone());
        let document =
            Document { uri: uri.into(), version, text: text.into(), root, is_settled, needs_diagnostics: true };
        self.open.insert(path.clone(), document);
        self.take_text(&path);
    }

    pub fn change(&mut self, path: &Path, changes: &[Value], version: Value) -> Option<()> {
        let Document { text, version: own, .. } = self.open.get_mut(path)?;
        for change in changes {
            let [start, end] = ["start", "end"].map(|end| Some(offset_in(text, point_of(&change["range"][end])?)));
            let range = start.zip(end).map_or(0..text.len(), |(start, end)| start..end.max(start));
            text.replace_range(range, change["text"].as_str().unwrap_or_default());
        }
        *own = version;
        self.take_text(path);
        Some(())
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
        self.unsaved.0.remove(path);
        self.forget(|_| true);
    }

    fn take_text(&mut self, path: &Path) {
        // A space is as many UTF-16 units as a byte order mark.
        let text = &self.open[path].text;
        let text = text.strip_prefix('\u{feff}').map_or(text.clone(), |rest| format!(" {rest}"));
        self.unsaved.0.insert(path.into(), Arc::new(text));
        // One that failed may have lacked this file.
        self.forget(|analysis| analysis.reads(path) || analysis.error_count() > 0);
    }

    pub fn forget(&mut self, is_outdated: impl Fn(&Analysis) -> bool) {
        let (outdated, kept): (BTreeMap<_, _>, _) =
            std::mem::take(&mut self.evaluations).into_iter().partition(|(_, each)| is_outdated(&each.analysis));
        self.evaluations = kept;
        self.outdated.extend(outdated.into_values());
        for document in self.open.values_mut() {
            document.needs_diagnostics |= !self.evaluations.contains_key(&document.root);
        }
    }

    /// It is kept only if an open document needs it.
    pub fn evaluate(&mut self, root: &Path) -> Option<Rc<Evaluation>> {
        let evaluate = || {
            let analysis = self.project.analyze(root, &self.unsaved).ok()?;
            Some(Rc::new(Evaluation { analysis, root: root.into(), checked: OnceCell::new() }))
        };
        let evaluation = self.evaluations.get(root).cloned().or_else(evaluate)?;
        if self.open.values().any(|document| document.root == root) {
            self.evaluations.insert(root.into(), evaluation.clone());
        }
        Some(evaluation)
    }

    /// A document that has errors by itself is evaluated as part of a file that includes it, unless that has more.
    pub fn evaluation_of(&mut self, path: &Path) -> Option<Rc<Evaluation>> {
        let (root, is_settled) =
            self.open.get(path).map_or((path.into(), false), |own| (own.root.clone(), own.is_settled));
        let known = self.evaluate(&root).filter(|evaluation| evaluation.analysis.reads(path));
        let (mut best, is_settled) = match known {
            Some(evaluation) => (evaluation, is_settled),
            None => (self.evaluate(path)?, false),
        };
        let errors = best.analysis.error_count();
        if errors > 0 && !is_settled {
            let roots = self.project.includers(path, &self.unsaved);
            let mut tried = roots.iter().take(MOST_TRIED).filter_map(|root| self.evaluate(root));
            best = tried
                .find(|other| other.analysis.reads(path) && other.analysis.error_count() <= errors)
                .unwrap_or(best);
        }
        if let Some(document) = self.open.get_mut(path) {
            // A new file may not use anything of its includer yet.
            document.is_settled = is_settled || errors > 0 || best.analysis.links(path).next().is_some();
            document.root = best.root.clone();
            self.evaluations.insert(best.root.clone(), best.clone());
        }
        Some(best)
    }

    /// The roots of all that may use what a file declares.
    pub fn users_of(&self, file: &Path) -> Vec<PathBuf> {
        let mut roots = self.project.includers(file, &self.unsaved);
        roots.extend(self.open.values().map(|document| document.root.clone()));
        roots.sort();
        roots.dedup();
        roots
    }

    pub fn uri(&self, path: &Path) -> String {
        self.open.get(path).map_or_else(|| uri_of(path), |document| document.uri.clone())
    }
}
