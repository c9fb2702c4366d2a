//! Operators on strings. Lengths and positions count bytes.

use super::fold::{Folded, known};
use super::{Eval, Evaluator};
use crate::lang::limits::STRING_BYTES;
use crate::lang::store::{Kind, TypeId, ValueId};
use crate::lang::symbol::Symbol;

impl Evaluator {
    fn symbol(&self, value: ValueId) -> Option<Symbol> {
        self.store.values.symbol(value)
    }

    /// The text of a string that is about to be read from end to end.
    pub(super) fn text_to_scan(&mut self, value: ValueId) -> Eval<Option<Symbol>> {
        let text = known!(self.symbol(value));
        self.count_bytes(self.text(text).len())?;
        Ok(Some(text))
    }

    fn is_code(&self, value: ValueId) -> bool {
        matches!(self.kind(value), Kind::Code(_))
    }

    pub(super) fn repr(&mut self, value: ValueId) -> Folded {
        known!(self.store.values.is_constant(value).then_some(()));
        let fits = |out: &mut String| if out.len() > STRING_BYTES.most { Err(()) } else { Ok(()) };
        let text = self.compose_string(false, |store, out| match store.values.kind(value) {
            // `compose_string` reports a text that was cut short for being too long.
            Kind::Def(def) => _ = store.write_record(out, def, fits),
            _ => store.write_value(out, value),
        });
        text.map(Some)
    }

    pub(super) fn concat_strings(&mut self, strings: &[ValueId]) -> Folded {
        let length = known!(strings.iter().map(|&string| self.store.text(string).map(str::len)).sum::<Option<usize>>());
        self.within(STRING_BYTES, length)?;
        let is_code = strings.iter().any(|&string| self.is_code(string));
        self.compose_string(is_code, |store, out| out.extend(strings.iter().filter_map(|&string| store.text(string))))
            .map(Some)
    }

    pub(super) fn interleave(&mut self, list: ValueId, separator: ValueId) -> Folded {
        let separator = known!(self.symbol(separator));
        let elements = known!(self.store.values.parts_of(Kind::List, list));
        let of_strings = self.ty(list) == TypeId::STRING_LIST;
        let is_known = |&element: &ValueId| match of_strings {
            true => self.symbol(element).is_some(),
            false => self.number(element).is_some(),
        };
        known!(elements.iter().all(is_known).then_some(()));
        let is_code = elements.iter().skip(1).any(|&element| self.is_code(element));
        let count = elements.len();
        self.count_steps(count)?;
        self.within(STRING_BYTES, count.saturating_sub(1) * self.text(separator).len())?;
        let joined = self.compose_string(is_code, |store, out| {
            for (index, &element) in store.values.parts(list).iter().enumerate() {
                if index > 0 {
                    out.push_str(&store.symbols[separator]);
                }
                match store.values.number(element) {
                    Some(number) => out.push_str(itoa::Buffer::new().format(number)),
                    None => out.extend(store.text(element)),
                }
            }
        });
        joined.map(Some)
    }

    fn start_position(&mut self, text: Symbol, start: i64) -> Eval<usize> {
        let length = self.text(text).len();
        match usize::try_from(start) {
            Ok(start) if start <= length => Ok(start),
            _ => self.fail(self.at, format!("position {start} is outside a string of {length} bytes")),
        }
    }

    pub(super) fn substring(&mut self, string: ValueId, start: ValueId, length: ValueId) -> Folded {
        let (text, start, length) =
            (known!(self.symbol(string)), known!(self.literal(start)), known!(self.literal(length)));
        let start = self.start_position(text, start)?;
        let Ok(length) = usize::try_from(length) else {
            return self.fail(self.at, format!("`!substr` cannot take {length} bytes"));
        };
        let range = start..start + length.min(self.text(text).len() - start);
        if self.text(text).get(range.clone()).is_none() {
            return self.fail(self.at, format!("bytes {range:?} of this string cut a character in two"));
        }
        self.compose_string(self.is_code(string), |store, out| out.push_str(&store.symbols[text][range])).map(Some)
    }

    pub(super) fn find(&mut self, string: ValueId, needle: ValueId, start: ValueId) -> Folded {
        let (text, needle) = (known!(self.text_to_scan(string)?), known!(self.text_to_scan(needle)?));
        let start = self.start_position(text, known!(self.literal(start)))?;
        let found = memchr::memmem::find(&self.text(text).as_bytes()[start..], self.text(needle).as_bytes());
        Ok(Some(self.int(found.map_or(-1, |offset| (start + offset) as i64))))
    }

    pub(super) fn subst(&mut self, old: ValueId, new: ValueId, within: ValueId, ty: TypeId) -> Folded {
        match [old, new, within].map(|value| self.kind(value)) {
            [Kind::Def(_), Kind::Def(_), Kind::Def(_)] => return Ok(Some(if within == old { new } else { within })),
            [Kind::Variable(old), Kind::Variable(new), Kind::Variable(within)] => {
                return Ok(Some(self.variable(if within == old { new } else { within }, ty)));
            }
            _ => {}
        }
        let (old, new, within) =
            (known!(self.symbol(old)), known!(self.symbol(new)), known!(self.text_to_scan(within)?));
        if self.text(old).is_empty() {
            return self.fail(self.at, "`!subst` cannot replace the empty string");
        }
        let replaced = self.compose_string(false, |store, out| {
            let (old, within) = (store.symbols[old].as_bytes(), &store.symbols[within]);
            let mut copied = 0;
            for found in memchr::memmem::find_iter(within.as_bytes(), old) {
                out.extend([&within[copied..found], &store.symbols[new]]);
                copied = found + old.len();
                if out.len() > STRING_BYTES.most {
                    break;
                }
            }
            out.push_str(&within[copied..]);
        });
        replaced.map(Some)
    }

    pub(super) fn change_case(&mut self, string: ValueId, change: fn(&mut str)) -> Folded {
        let text = known!(self.symbol(string));
        let changed = self.compose_string(false, |store, out| {
            out.push_str(&store.symbols[text]);
            change(out);
        });
        changed.map(Some)
    }

    /// Compiles a regular expression into `self.patterns`, and returns its key there.
    pub(super) fn pattern(&mut self, text: Symbol) -> Eval<Symbol> {
        if !self.patterns.contains_key(&text) {
            let compiled = match super::regex::compile(self.text(text)) {
                Ok(compiled) => compiled,
                Err(why) => {
                    return self.fail(self.at, format!("invalid regular expression `{}`: {why}", self.text(text)));
                }
            };
            // It is kept, so this pays for its memory too.
            self.count_steps(32 * compiled.size)?;
            self.patterns.insert(text, compiled);
        }
        Ok(text)
    }

    pub(super) fn matches(&mut self, string: ValueId, pattern: ValueId) -> Folded {
        let text = known!(self.symbol(string));
        let pattern = self.pattern(known!(self.symbol(pattern)))?;
        self.count_matching(pattern, self.text(text).len())?;
        Ok(Some(ValueId::bit(self.patterns[&pattern].regex.is_match(self.text(text)))))
    }

    pub(super) fn count_matching(&mut self, pattern: Symbol, bytes: usize) -> Eval {
        self.count_steps(bytes.saturating_mul(self.patterns[&pattern].size.div_ceil(4)))
    }
}
