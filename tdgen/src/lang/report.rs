//! Renders diagnostics with their source lines and chains of instances.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::Location;
use super::source::Span;
use super::store::{RecordKind, Step, Store};
use crate::Diagnostic;
use crate::diagnostic::Severity;

/// Of a longer chain, the middle is left out.
const LONGEST_CHAIN: usize = 8;

pub fn render(store: &Store, diagnostics: &[Diagnostic]) -> String {
    let rendered: Vec<String> = diagnostics.iter().map(|diagnostic| render_one(store, diagnostic)).collect();
    rendered.join("\n\n")
}

struct Mark {
    span: Span,
    text: String,
}

fn render_one(store: &Store, diagnostic: &Diagnostic) -> String {
    let mut marks: Vec<Mark> = Vec::new();
    let mut notes: Vec<String> = Vec::new();
    for (index, (location, text)) in diagnostic.labels.iter().enumerate() {
        marks.push(Mark { span: location.span, text: text.clone() });
        let mut chain = chain(store, *location);
        if chain.len() > LONGEST_CHAIN {
            let hidden = chain.drain(LONGEST_CHAIN / 2..chain.len() - LONGEST_CHAIN / 2).count();
            notes.push(format!("{hidden} more steps lead here"));
        }
        for mut step in chain {
            // Two labels may come through the same lines, so each chain says whose it is.
            if index > 0 && !text.is_empty() {
                step.text = format!("{} ({text})", step.text);
            }
            marks.push(step);
        }
    }
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let group = Group::with_title(level.primary_title(&diagnostic.message))
        .elements(snippets(store, &marks))
        .elements(notes.iter().chain(&diagnostic.notes).map(|note| Level::NOTE.message(note)))
        .elements(diagnostic.helps.iter().map(|help| Level::HELP.message(help)));
    Renderer::plain().render(&[group])
}

/// One snippet for each file, in order of first mention. The first mark is the primary one.
fn snippets<'a>(store: &'a Store, marks: &'a [Mark]) -> Vec<Snippet<'a, Annotation<'a>>> {
    let file_of = |mark: &Mark| store.sources.file_at(mark.span.start);
    let is_first_in_file =
        |&(index, mark): &(usize, &Mark)| marks[..index].iter().all(|m| file_of(m).base != file_of(mark).base);
    let snippet = |(_, first): (usize, &Mark)| {
        let file = file_of(first);
        let in_file = || marks.iter().enumerate().filter(|(_, mark)| file_of(mark).base == file.base);
        // A clause can run on into an included file; its mark stops at the end of this one.
        let local = |offset: u32| (offset.saturating_sub(file.base) as usize).min(file.text.len());
        let range = |span: Span| local(span.start)..local(span.end.max(span.start));
        // Only the lines concerned are handed over, so that the cost does not grow with the file.
        let lowest = in_file().map(|(_, mark)| mark.span.start).min().unwrap_or(file.base);
        let highest = in_file().map(|(_, mark)| range(mark.span).end).max().unwrap_or(0);
        let start = file.text[..local(lowest)].rfind('\n').map_or(0, |at| at + 1);
        let end = file.text[highest..].find('\n').map_or(file.text.len(), |at| highest + at + 1);
        let annotations = in_file().map(|(index, mark)| {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let range = range(mark.span);
            let annotation = kind.span(range.start - start..range.end - start);
            if mark.text.is_empty() { annotation } else { annotation.label(&mark.text) }
        });
        let source = Snippet::source(&file.text[start..end]).line_start(file.line(lowest));
        source.path(file.path.to_string_lossy()).annotations(annotations)
    };
    marks.iter().enumerate().filter(is_first_in_file).map(snippet).collect()
}

/// The steps that led to `location`, innermost first.
fn chain(store: &Store, location: Location) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut pending = store.trails.steps(location.trail);
    pending.reverse();
    while let Some(step) = pending.pop() {
        let (span, text) = match step {
            Step::Branch => continue,
            Step::Turn { span, variable, value } => {
                (span, format!("where `{}` is `{}`", &store.symbols[variable], store.brief(value)))
            }
            Step::Multiclass { span, multiclass, .. } => (span, format!("in this use of `{}`", store.name(multiclass))),
            Step::Inherit { span, class } => (span, format!("in this use of `{}`", store.name(class))),
            Step::Record(record) => {
                let data = &store[record];
                pending.extend(store.trails.steps(data.location.trail).into_iter().rev());
                let text = match (data.kind, data.parents.first()) {
                    _ if data.location.span == location.span && marks.is_empty() => continue,
                    (RecordKind::AnonymousDef, Some(&class)) => format!("in this instance of `{}`", store.name(class)),
                    _ => format!("in `{}`", store.brief_name(record)),
                };
                (data.location.span, text)
            }
        };
        marks.push(Mark { span, text });
    }
    marks
}
