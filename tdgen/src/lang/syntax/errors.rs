//! Words a syntax error without naming a rule of the grammar.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::token::{Token, TokenKind};
use super::{Rule, error};
use crate::Diagnostic;
use crate::lang::habits;
use crate::lang::source::{Sources, Span};

/// Of the rules that failed furthest on, the first in this list names what was expected.
const EXPECTED: &[(Rule, &str)] = &[
    (Rule::want_item, "a field, `let`, `defvar`, `assert`, `dump` or `}`"),
    (Rule::value, "a value"),
    (Rule::range, "a value"),
    (Rule::want_semicolon, "`;`"),
    (Rule::want_body, "`;` or `{`"),
    (Rule::want_name, "a name"),
    (Rule::class_use, "a class name"),
    (Rule::binding, "a field name"),
    (Rule::type_name, "a type"),
    (Rule::declaration, "a type"),
    (Rule::tag_name, "a name that starts with `$`"),
    (Rule::want_angle, "`,` or `>`"),
    (Rule::want_brace, "`,` or `}`"),
    (Rule::want_square, "`,` or `]`"),
    (Rule::want_parenthesis, "`,` or `)`"),
    (Rule::want_block, "`{`"),
    (Rule::want_case_value, "`:` and the value of this case"),
    (Rule::want_end_type, "`>`"),
    (Rule::want_equals, "`=`"),
    (Rule::want_in, "`in`"),
    (Rule::want_then, "`then`"),
    (Rule::want_message, "`,` and a message"),
    (Rule::want_operands, "`(`"),
    (Rule::want_parents, "`:` and a multiclass"),
    (Rule::want_type_argument, "`<`"),
    (Rule::want_width, "a number of bits"),
    (Rule::object_name, "a name, `:`, `;` or `{`"),
    (Rule::bits, "a value"),
];

/// Explains why no clause starts at `tokens[0]`, and says which token is at fault.
pub fn explain(failure: &Error<Rule>, tokens: &[Token], sources: &Sources) -> (Diagnostic, usize) {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = failure.location;
    let failed = match &failure.variant {
        ErrorVariant::ParsingError { positives, .. } if at > 0 => positives.as_slice(),
        _ => &[],
    };
    let (rule, expected) =
        *EXPECTED.iter().find(|(rule, _)| failed.contains(rule)).unwrap_or(&(Rule::def, "a statement"));
    let previous = tokens[at.saturating_sub(1)].span;
    let after_previous = Span { start: previous.end, end: previous.end };
    let Some(found) = tokens.get(at) else {
        return (error(format!("expected {expected}, found the end of the input"), after_previous), at);
    };
    let text = sources.text(found.span);
    let message = match found.kind {
        TokenKind::String(_) => format!("expected {expected}, found a string"),
        TokenKind::Code(_) => format!("expected {expected}, found a code block"),
        TokenKind::Fixed(letter) if letter.is_ascii_alphanumeric() => {
            format!("expected {expected}, found the keyword `{text}`")
        }
        _ => format!("expected {expected}, found `{text}`"),
    };
    let diagnostic = match (rule, found.kind) {
        (Rule::want_semicolon | Rule::want_body, TokenKind::Fixed(b'A'..=b'Z' | b'}')) => {
            Diagnostic::error(message).label(after_previous.location(), "add `;` here").label(found.span.location(), "")
        }
        (Rule::want_name, TokenKind::Fixed(b'=')) if matches!(tokens[at - 1].kind, TokenKind::Name(_)) => {
            error(message, found.span).help(format!("to set a field, write `let {} = ...`", sources.text(previous)))
        }
        (Rule::def, TokenKind::Fixed(b';')) => error(message, found.span).help("remove this `;`"),
        (Rule::def, TokenKind::Name(_)) => {
            error(message, found.span).suggest(text, super::token::KEYWORDS.map(|(keyword, _)| keyword))
        }
        _ if text.starts_with('$') && expected == "a value" => error(message, found.span).help(habits::BARE_NAME),
        _ => error(message, found.span),
    };
    (diagnostic, at)
}
