//! Reads from a module's text where a kernel's parameters hold pointers and numbers.

use regex_lite::Regex;

use crate::reference::{Float, Scalar};

const DEEPEST_TYPE: u32 = 64;
const LARGEST_TYPE: usize = 1 << 16;

/// The scalars of a type, by offset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub fields: Vec<(usize, Scalar)>,
    size: usize,
    align: usize,
}

impl Layout {
    fn scalar(scalar: Scalar) -> Layout {
        let size = (scalar.bits().div_ceil(8) as usize).next_power_of_two();
        Layout { fields: vec![(0, scalar)], size, align: size }
    }

    fn sequence(members: impl IntoIterator<Item = Layout>, is_packed: bool) -> Option<Layout> {
        let mut whole = Layout { align: 1, ..Layout::default() };
        for member in members {
            let align = if is_packed { 1 } else { member.align };
            let start = whole.size.next_multiple_of(align);
            whole.fields.extend(member.fields.iter().map(|&(offset, scalar)| (start + offset, scalar)));
            (whole.size, whole.align) =
                (Some(start + member.size).filter(|&size| size <= LARGEST_TYPE)?, whole.align.max(align));
        }
        whole.size = whole.size.next_multiple_of(whole.align);
        Some(whole)
    }
}

/// The layout of each parameter, where that of a `byval` pointer is what it points to.
pub fn parameters(ir: &str, kernel: &str) -> Option<Vec<Layout>> {
    let definitions = ir.lines().filter(|line| line.starts_with("define "));
    let mut reader = definitions.filter_map(|line| line.split_once('@')).find_map(|(_, rest)| {
        let mut reader = Reader { ir, rest };
        (reader.word().trim_matches('"') == kernel).then_some(reader)
    })?;
    reader.eat("(");
    let mut layouts = Vec::new();
    while !reader.eat(")") {
        let mut layout = reader.layout(0)?;
        while !reader.eat(",") && !reader.rest.starts_with(')') {
            if reader.eat("byval(") {
                layout = reader.layout(0)?;
                reader.eat(")");
            } else {
                reader.skip_attribute()?;
            }
            reader.rest = reader.rest.trim_start();
        }
        layouts.push(layout);
    }
    Some(layouts)
}

/// The variables that the host is meant to fill.
pub fn host_variables(ir: &str) -> Vec<String> {
    let pattern = Regex::new(r"^@([\w$]+) = .*externally_initialized .*zeroinitializer").expect("the pattern is valid");
    ir.lines().filter_map(|line| Some(pattern.captures(line)?[1].to_string())).collect()
}

struct Reader<'a> {
    ir: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// A keyword, number or name, with any quotes. Empty before punctuation.
    fn word(&mut self) -> &'a str {
        let (text, mut is_quoted) = (self.rest.trim_start(), false);
        let end = text.find(|c: char| {
            is_quoted ^= c == '"';
            !is_quoted && !c.is_alphanumeric() && !"\"%._$-=".contains(c)
        });
        let word;
        (word, self.rest) = text.split_at(end.unwrap_or(text.len()));
        word
    }

    /// Skips a word and the parentheses that follow it.
    fn skip_attribute(&mut self) -> Option<()> {
        Some(self.word()).filter(|word| !word.is_empty())?;
        if self.rest.starts_with('(') {
            let mut depth = 0;
            let end = self.rest.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            })?;
            self.rest = &self.rest[end + 1..];
        }
        Some(())
    }

    fn layout(&mut self, depth: u32) -> Option<Layout> {
        let mut layout = self.pointee(Some(depth + 1).filter(|&depth| depth < DEEPEST_TYPE)?);
        while self.eat("*") {
            layout = Some(Layout::scalar(Scalar::Pointer(0)));
        }
        layout
    }

    fn pointee(&mut self, depth: u32) -> Option<Layout> {
        for (open, close) in [("<{", "}>"), ("{", "}")] {
            if self.eat(open) {
                let mut members = Vec::new();
                while !self.eat(close) {
                    members.push(self.layout(depth)?);
                    self.eat(",");
                }
                return Layout::sequence(members, open == "<{");
            }
        }
        for (open, close) in [("<", ">"), ("[", "]")] {
            if self.eat(open) {
                let length = self.word().parse().ok().filter(|&length| length <= LARGEST_TYPE)?;
                let (_, element, _) = (self.word(), self.layout(depth)?, self.eat(close));
                let array = Layout::sequence(std::iter::repeat_n(element, length), false)?;
                let size = array.size.next_power_of_two();
                return Some(if open == "<" { Layout { size, align: size, ..array } } else { array });
            }
        }
        let word = self.word();
        if word.starts_with('%') {
            let rest = self.ir.lines().find_map(|line| line.strip_prefix(word)?.strip_prefix(" = type "))?;
            return Reader { ir: self.ir, rest }.layout(depth);
        }
        let float = Float::ALL.into_iter().map(Scalar::Float).find(|scalar| scalar.to_string() == word);
        let integer = || word.strip_prefix('i')?.parse().ok().filter(|bits| (1..=128).contains(bits)).map(Scalar::Int);
        (word == "ptr").then_some(Scalar::Pointer(0)).or(float).or_else(integer).map(Layout::scalar)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_pointers_in_structs_passed_by_value() {
        let ir = "%\"a, b\" = type { i8, [2 x <{ i16, ptr }>] }\n\
            define void @\"k\"(ptr noundef byval(%\"a, b\") initializes((0, 4)) %0, float* %\"x\", ptr addrspace(1), i1 %z) {";
        let fields: Vec<_> = parameters(ir, "k").unwrap().into_iter().map(|layout| layout.fields).collect();
        let (pointer, short) = (Scalar::Pointer(0), Scalar::Int(16));
        let by_value = vec![(0, Scalar::Int(8)), (1, short), (3, pointer), (11, short), (13, pointer)];
        assert_eq!(fields, [by_value, vec![(0, pointer)], vec![(0, pointer)], vec![(0, Scalar::Int(1))]]);
    }
}
