//! Renders diagnostics with their source lines and chains of instances.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::source::Span;
use super::store::{RecordKind, Step, Store};
use super::{Location, Position};
use crate::diagnostic::Severity;
use crate::error::Rendered;
use crate::{Diagnostic, Error};

/// Of a longer chain, the middle is left out.
const LONGEST_CHAIN: usize = 10;

/// A longer source line, as in a generated file, is cited but not shown.
const LONGEST_LINE: usize = 10_000;

pub fn render(store: &Store, diagnostics: &[Diagnostic]) -> Error {
    Error(diagnostics.iter().map(|diagnostic| render_one(store, diagnostic)).collect())
}

struct Mark {
    span: Span,
    text: String,
}

fn render_one(store: &Store, diagnostic: &Diagnostic) -> Rendered {
    // A later label with a chain of its own gets a note to itself, or the two chains could not be told apart.
    let (mut main, mut asides) = (Vec::new(), Vec::new());
    for (index, &(location, ref text)) in diagnostic.labels.iter().enumerate() {
        let chain = chain(store, location);
        let mark = |text: &str| std::iter::once(Mark { span: location.span, text: text.to_owned() });
        if index == 0 || chain.is_empty() {
            main.extend(mark(text).chain(chain));
        } else {
            asides.push((if text.is_empty() { "see also" } else { text }, mark("").chain(chain).collect::<Vec<_>>()));
        }
    }
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut groups = vec![
        Group::with_title(level.primary_title(&diagnostic.message))
            .elements(snippets(store, &main))
            .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(diagnostic.helps.iter().map(|help| Level::HELP.message(help))),
    ];
    for (title, marks) in &asides {
        groups.push(Group::with_title(Level::NOTE.primary_title(*title)).elements(snippets(store, marks)));
    }
    Rendered {
        severity: diagnostic.severity,
        message: diagnostic.message.clone(),
        position: diagnostic.labels.first().map(|(location, _)| store.sources.position(location.span.start)),
        root_line: main.iter().find_map(|mark| {
            let file = store.sources.file_at(mark.span.start);
            file.inclusion.is_none().then(|| file.line(mark.span.start))
        }),
        marks: {
            let aside = asides.iter().map(|(title, marks)| (marks[0].span, title.to_string()));
            main.iter().map(|mark| (mark.span, mark.text.clone())).chain(aside).collect()
        },
        excerpt: diagnostic.labels.first().map_or("", |(at, _)| store.sources.line_at(at.span.start)).into(),
        advice: diagnostic.advice(),
        plain: Renderer::plain().render(&groups),
        coloured: Renderer::styled().render(&groups),
    }
}

/// One snippet for each file, in order of first mention. The first mark is the primary one.
fn snippets<'a>(store: &'a Store, marks: &'a [Mark]) -> Vec<Element<'a>> {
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
        if end - highest + local(lowest) - start > LONGEST_LINE {
            let Position { line, column, .. } = store.sources.position(first.span.start);
            return Origin::path(file.path.to_string_lossy()).line(line).char_column(column).into();
        }
        let annotations = in_file().map(|(index, mark)| {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let range = range(mark.span);
            let annotation = kind.span(range.start - start..range.end - start);
            if mark.text.is_empty() { annotation } else { annotation.label(&mark.text) }
        });
        let source = Snippet::source(&file.text[start..end]).line_start(file.line(lowest));
        source.path(file.path.to_string_lossy()).annotations(annotations).into()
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
                    (RecordKind::AnonymousDef | RecordKind::Value, Some(&class)) => {
                        format!("in this instance of `{}`", store.name(class))
                    }
                    _ => format!("in `{}`", store.brief_name(record)),
                };
                (data.location.span, text)
            }
        };
        // Recursion comes through the same place again and again.
        if marks.last().is_none_or(|last: &Mark| last.span != span) {
            marks.push(Mark { span, text });
        }
    }
    if marks.len() > LONGEST_CHAIN {
        let hidden = marks.drain(LONGEST_CHAIN / 2..marks.len() - LONGEST_CHAIN / 2).count();
        marks[LONGEST_CHAIN / 2 - 1].text += &format!(", and through {hidden} more steps");
    }
    marks
}
