//! Panic-mode recovery inside a record's body, so that an editor still knows the rest of the record.

use super::token::starts_definition;
use super::{Recognizer, Token, TokenKind};

impl Recognizer<'_> {
    /// For the clause at `start`, which goes wrong at `fault`. Gives nothing unless that is in a record's body.
    pub(super) fn drop_faulty_item(&mut self, start: usize, fault: usize) -> Option<()> {
        let letters = self.letters.as_bytes();
        matches!(letters[start], b'C' | b'D').then_some(())?;
        let brace = start + position_outside_brackets(&letters[start..fault], b'{')?;
        let first = 1 + (brace..fault).rfind(|&index| letters[index] == b';').unwrap_or(brace);
        let stop = (fault..letters.len()).find(|&index| letters[index] == b';' || starts_definition(letters[index]));
        let stop = stop.unwrap_or(letters.len());
        let (end, added) = match position_outside_brackets(&letters[first..stop], b'}') {
            Some(0) => return None,
            Some(length) => (first + length, ""),
            None if letters.get(stop) == Some(&b';') => (stop + 1, ""),
            None => (stop, "}"),
        };
        let span = self.tokens[first - 1].span;
        self.tokens.splice(first..end, added.bytes().map(|letter| Token { kind: TokenKind::Fixed(letter), span }));
        self.letters.replace_range(first..end, added);
        Some(())
    }
}

/// Braces are the only brackets that count for a `}`, as the others may be left open.
fn position_outside_brackets(letters: &[u8], wanted: u8) -> Option<usize> {
    let [opening, closing]: [&[u8]; 2] = if wanted == b'}' { [b"{", b"}"] } else { [b"([<", b")]>"] };
    let mut depth = 0usize;
    letters.iter().position(|letter| {
        let is_found = *letter == wanted && depth == 0;
        depth = (depth + usize::from(opening.contains(letter))).saturating_sub(closing.contains(letter).into());
        is_found
    })
}
