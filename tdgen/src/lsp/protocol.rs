//! Paths, places and kinds, as the protocol spells them.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::lang::analysis::{NamedKind, Place, Point};
use crate::lang::canonical;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A document that is no file keeps its URI as its name.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file://") else { return uri.into() };
    let path = percent_decode_str(rest).decode_utf8_lossy();
    canonical(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.as_ref())
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if cfg!(windows) { path.replace(r"\\?", "").replace('\\', "/").into() } else { path };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

pub fn point_of(position: &Value) -> Option<Point> {
    let number = |key| u32::try_from(position[key].as_u64()?).ok();
    Some((number("line")?, number("character")?))
}

pub fn range(place: &Place) -> Value {
    let [start, end] =
        [place.start, place.end].map(|(line, character)| json!({ "line": line, "character": character }));
    json!({ "start": start, "end": end })
}

/// Its `SymbolKind` and its `CompletionItemKind`.
pub fn numbers_of(kind: NamedKind) -> [u8; 2] {
    match kind {
        NamedKind::Class => [5, 7],
        NamedKind::Multiclass => [11, 8],
        NamedKind::Def => [23, 22],
        NamedKind::Field => [8, 5],
        NamedKind::Parameter | NamedKind::Type => [26, 25],
        NamedKind::Variable => [13, 6],
        NamedKind::Keyword => [20, 14],
        NamedKind::Operator => [25, 24],
    }
}

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "definitionProvider": true,
        "referencesProvider": true,
        "hoverProvider": true,
        "documentLinkProvider": { "resolveProvider": false },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "completionProvider": { "triggerCharacters": [".", "<", "!", "$", "{", ":"] },
        "signatureHelpProvider": { "triggerCharacters": ["<", ","] },
        "renameProvider": { "prepareProvider": true },
    })
}
