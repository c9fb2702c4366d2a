//! The answer to each request, and a document's diagnostics.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::documents::{Documents, Evaluation};
use super::protocol::{numbers_of, path_of, point_of, range};
use crate::diagnostic::Severity;
use crate::error::Rendered;
use crate::extension::Checked;
use crate::lang::analysis::{Analysis, Named, Place};

const MOST_CANDIDATES: usize = 1000;
/// Of the rules that one statement makes.
const MOST_EXPLAINED: usize = 3;

pub enum Refusal {
    UnknownMethod,
    Because(String),
}

impl Documents {
    pub fn answer(&mut self, method: &str, parameters: &Value) -> Result<Value, Refusal> {
        if method == "workspace/symbol" {
            return Ok(self.search_symbols(&parameters["query"].as_str().unwrap_or_default().to_lowercase()));
        }
        let method = method.strip_prefix("textDocument/").ok_or(Refusal::UnknownMethod)?;
        let path = path_of(parameters["textDocument"]["uri"].as_str().unwrap_or_default());
        let Some(evaluation) = self.evaluation_of(&path) else { return Ok(Value::Null) };
        let analysis = &evaluation.analysis;
        let offset = analysis.offset(&path, point_of(&parameters["position"]).unwrap_or_default()).unwrap_or_default();
        Ok(match method {
            "definition" => analysis.definitions(offset).iter().map(|&span| self.location(&analysis.place(span))).collect(),
            "references" => {
                let declared = analysis.name_at(offset).map(|(.., declared)| analysis.place(declared));
                let mut places = self.references(analysis, offset);
                if parameters["context"]["includeDeclaration"] == false {
                    places.retain(|place| Some(place) != declared.as_ref());
                }
                places.iter().map(|place| self.location(place)).collect()
            }
            "hover" => hover(&evaluation, offset).into(),
            "documentLink" => {
                let link = |(span, target)| json!({ "range": range(&analysis.place(span)), "target": self.uri(target) });
                analysis.links(&path).map(link).collect()
            }
            "documentSymbol" => analysis.symbols(Some(&path)).iter().map(|named| self.symbol(analysis, named)).collect(),
            "completion" => complete(analysis, offset),
            "signatureHelp" => (analysis.signature(offset))
                .map(|signature| {
                    let parameters = Value::from_iter(signature.parameters.iter().map(|label| json!({ "label": label })));
                    json!({ "signatures": [{ "label": signature.head, "parameters": parameters }], "activeParameter": signature.current })
                })
                .into(),
            "prepareRename" => self.renamable(analysis, offset).map(|place| range(&place)).map_err(Refusal::Because)?,
            "rename" => self.rename(analysis, offset, parameters["newName"].as_str().unwrap_or_default()).map_err(Refusal::Because)?,
            _ => return Err(Refusal::UnknownMethod),
        })
    }

    fn location(&self, place: &Place) -> Value {
        json!({ "uri": self.uri(&place.path), "range": range(place) })
    }

    fn symbol(&self, analysis: &Analysis, named: &Named) -> Value {
        let (kind, location) = (numbers_of(named.kind)[0], self.location(&analysis.place(named.span)));
        json!({ "name": named.name, "kind": kind, "location": location, "containerName": named.owner.as_deref().unwrap_or_default() })
    }

    fn search_symbols(&mut self, query: &str) -> Value {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for path in Vec::from_iter(self.open.keys().cloned()) {
            let Some(evaluation) = self.evaluation_of(&path) else { continue };
            let (analysis, symbols) = (&evaluation.analysis, evaluation.analysis.symbols(None));
            let matching = symbols.iter().filter(|named| named.name.to_lowercase().contains(query));
            let new = matching.filter(|named| seen.insert((analysis.place(named.span), named.name.clone())));
            found.extend(new.take(MOST_CANDIDATES).map(|named| self.symbol(analysis, named)));
        }
        found.into()
    }

    /// In each file that leads to the declaration.
    pub fn references(&mut self, analysis: &Analysis, offset: u32) -> BTreeSet<Place> {
        let Some((name, _, declared)) = analysis.name_at(offset) else { return BTreeSet::new() };
        let declared = analysis.place(declared);
        let within = |analysis: &Analysis| {
            let spans = analysis.offset(&declared.path, declared.start).map(|at| analysis.references(name, at));
            Vec::from_iter(spans.into_iter().flatten().map(|span| analysis.place(span)))
        };
        let roots = self.users_of(&declared.path);
        let others = roots.iter().filter_map(|root| self.evaluate(root)).flat_map(|other| within(&other.analysis));
        others.chain(within(analysis)).collect()
    }

    pub fn diagnostics(&mut self, path: &Path) -> Value {
        let Some(evaluation) = self.evaluation_of(path) else { return json!([]) };
        let of_checks =
            evaluation.checked().and_then(|outcome| outcome.as_ref().err()).into_iter().flat_map(|error| &error.0);
        let problems = evaluation.analysis.problems.0.iter().chain(of_checks);
        problems.filter_map(|problem| self.diagnostic(&evaluation.analysis, path, problem)).collect()
    }

    /// It is shown at its first place in the document. An error that has none is shown at the `include` that leads to it.
    fn diagnostic(&self, analysis: &Analysis, path: &Path, problem: &Rendered) -> Option<Value> {
        let mut marks = Vec::from_iter(problem.marks.iter().map(|(span, text)| (analysis.place(*span), text.as_str())));
        let (place, label) = match marks.iter().position(|(place, _)| place.path == path) {
            Some(index) => marks.remove(index),
            None if problem.severity != Severity::Error => return None,
            None => {
                let include = problem.marks.first().and_then(|&(span, _)| analysis.include_leading_to(path, span));
                (
                    include
                        .map_or(Place { path: path.into(), start: (0, 0), end: (0, 0) }, |span| analysis.place(span)),
                    "",
                )
            }
        };
        let related = marks.iter().map(|(place, text)| {
            json!({ "location": self.location(place), "message": if text.is_empty() { "here" } else { text } })
        });
        let separator = if label.is_empty() { "" } else { "\n  " };
        Some(json!({
            "range": range(&place),
            "severity": problem.severity as u8 + 1,
            "source": "tdgen",
            "message": format!("{}{separator}{label}{}", problem.message, problem.advice),
            "relatedInformation": Value::from_iter(related),
        }))
    }
}

fn hover(evaluation: &Evaluation, offset: u32) -> Option<Value> {
    let (span, mut text) = evaluation.analysis.describe(offset)?;
    let rules = evaluation.analysis.rules_at(offset);
    if let Some(Ok(Checked::Rules(target))) = rules.first().and_then(|_| evaluation.checked()) {
        let lowerings: String =
            rules.iter().take(MOST_EXPLAINED).map(|rule| target.explain_rule(rule.location())).collect();
        text.insert_str(0, &format!("````text\n{lowerings}````\n\n"));
    }
    Some(json!({ "contents": { "kind": "markdown", "value": text }, "range": range(&evaluation.analysis.place(span)) }))
}

fn complete(analysis: &Analysis, offset: u32) -> Value {
    let items = analysis.complete(offset, MOST_CANDIDATES).into_iter().enumerate().map(|(rank, candidate)| {
        let (kind, rank) = (numbers_of(candidate.kind)[1], format!("{rank:04}"));
        json!({ "label": candidate.name, "kind": kind, "detail": candidate.detail, "sortText": rank })
    });
    // Only those that start with what has been typed are given, so the editor must ask again after a deletion too.
    json!({ "isIncomplete": true, "items": Value::from_iter(items) })
}
