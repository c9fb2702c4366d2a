//! POSIX extended regular expressions, respelt for the `regex-lite` crate.

use regex_lite::{Regex, RegexBuilder, escape};

/// `regex-lite` refuses a pattern of more states than this.
const LARGEST: usize = 1 << 19;

pub struct Pattern {
    pub regex: Regex,
    /// About its length with each `{m,n}` written out, which is what compiling it and matching a character cost.
    pub size: usize,
}

pub fn compile(posix: &str) -> Result<Pattern, String> {
    if posix.is_empty() {
        return Err("it is empty".to_owned());
    }
    let mut respelt = String::new();
    let mut rest = posix;
    // The sizes at which the open groups and the last repeatable part began.
    let (mut size, mut groups, mut part) = (0usize, Vec::new(), 0);
    while let Some(next) = take(&mut rest) {
        match next {
            '(' => groups.push(size),
            ')' => part = groups.pop().unwrap_or(0),
            '{' => size = part.saturating_add((size - part).saturating_mul(repetitions(rest))),
            // A count belongs to the part before it, which may be repeated again.
            '0'..='9' | ',' | '}' | '*' | '+' | '?' => {}
            _ => part = size,
        }
        size = size.saturating_add(1);
        match next {
            '\\' => match take(&mut rest).ok_or("it ends in a backslash")? {
                '1'..='9' => return Err("back-references are not supported".to_owned()),
                quoted => push_literal(&mut respelt, quoted),
            },
            '[' => bracket(&mut rest, &mut respelt).ok_or("a `[` is not closed")?,
            '{' if !rest.starts_with(|digit: char| digit.is_ascii_digit()) => push_literal(&mut respelt, next),
            '(' | '*' | '+' | '?' if rest.starts_with(['?', '*', '+']) => {
                return Err(format!("`{}` has nothing to repeat", &rest[..1]));
            }
            _ => respelt.push(next),
        }
    }
    let regex = RegexBuilder::new(&respelt).dot_matches_new_line(true).build().map_err(|why| why.to_string())?;
    Ok(Pattern { regex, size: size.min(LARGEST) })
}

/// Text that every match has at the start of its subject, which may be less than could be told.
pub fn fixed_start(posix: &str) -> &str {
    let Some(rest) = posix.strip_prefix('^').filter(|rest| !rest.contains('|')) else { return "" };
    let end = rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(rest.len());
    let last_is_optional = rest[end..].starts_with(['?', '*', '{']);
    &rest[..end.saturating_sub(last_is_optional.into())]
}

/// The larger count of the `m,n}` that `rest` starts with.
fn repetitions(rest: &str) -> usize {
    let end = rest.find(|next: char| !next.is_ascii_digit() && next != ',').unwrap_or(rest.len());
    rest[..end].split(',').filter_map(|count| count.parse().ok()).fold(1, usize::max)
}

fn take(rest: &mut &str) -> Option<char> {
    let next = rest.chars().next()?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

fn push_literal(respelt: &mut String, literal: char) {
    respelt.push_str(&escape(literal.encode_utf8(&mut [0; 4])));
}

/// Copies a bracket expression, in which a backslash is an ordinary character and a first `]` closes nothing.
fn bracket(rest: &mut &str, respelt: &mut String) -> Option<()> {
    respelt.push('[');
    if rest.starts_with('^') {
        respelt.extend(take(rest));
    }
    let start = respelt.len();
    loop {
        match take(rest)? {
            ']' if respelt.len() > start => break,
            '-' if respelt.len() > start && !rest.starts_with(']') => respelt.push('-'),
            '[' if rest.starts_with(':') => {
                let (class, after) = rest.split_once(":]")?;
                respelt.extend(["[", class, ":]"]);
                *rest = after;
            }
            member => push_literal(respelt, member),
        }
    }
    respelt.push(']');
    Some(())
}
