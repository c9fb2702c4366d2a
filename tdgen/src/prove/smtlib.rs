//! Terms as SMT-LIB text.

use std::collections::BTreeSet;
use std::fmt;

use super::terms::{Head, Sort, Term, Terms, ones};

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.0)
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sort::Bits(width) => write!(f, "(_ BitVec {width})"),
            Sort::Float { exponent, precision } => write!(f, "(_ FloatingPoint {exponent} {precision})"),
        }
    }
}

fn spaced<T: ToString>(items: impl Iterator<Item = T>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// The commands that declare a term's variables and uninterpreted functions.
pub fn declarations(terms: &Terms, root: Term) -> String {
    let declaration = |term: Term| {
        let node = terms.node(term);
        match &node.head {
            Head::Variable(_) => Some(format!("(declare-const {term} {})", node.sort)),
            Head::Uninterpreted(name) => {
                let operands = spaced(node.operands.iter().map(|&operand| terms.node(operand).sort));
                Some(format!("(declare-fun |{name}| ({operands}) {})", node.sort))
            }
            _ => None,
        }
    };
    spaced(terms.parts(root).into_iter().filter_map(declaration).collect::<BTreeSet<_>>().into_iter())
}

/// Each part has a `let`, so that shared ones are written once.
pub fn expression(terms: &Terms, root: Term) -> String {
    let binding = |term| Some(format!("(let (({term} {})) ", definition(terms, term)?));
    let bindings: Vec<String> = terms.parts(root).into_iter().filter_map(binding).collect();
    format!("{}{root}{}", bindings.concat(), ")".repeat(bindings.len()))
}

fn definition(terms: &Terms, term: Term) -> Option<String> {
    let (node, width) = (terms.node(term), terms.width(term));
    let (operands, all) = (&node.operands, spaced(node.operands.iter()));
    let format_of = |float: Term| match terms.node(float).sort {
        Sort::Float { exponent, precision } => (exponent, precision),
        Sort::Bits(_) => unreachable!("only floats are decoded and encoded"),
    };
    Some(match &node.head {
        Head::Variable(_) => return None,
        Head::Constant(value) => format!("(_ bv{value} {width})"),
        Head::Extract(low) => format!("((_ extract {} {low}) {all})", low + width - 1),
        Head::Concat => format!("(concat {all})"),
        Head::IfThenElse => format!("(ite (= {} #b1) {} {})", operands[0], operands[1], operands[2]),
        Head::Decode => {
            let (exponent, precision) = format_of(term);
            format!("((_ to_fp {exponent} {precision}) {all})")
        }
        Head::Encode => {
            let (float, nan, (exponent, precision)) = (operands[0], operands[1], format_of(operands[0]));
            let quiet = ones(exponent + 1) << precision.saturating_sub(2);
            let nan = format!("(ite (fp.isNaN ((_ to_fp {exponent} {precision}) {nan})) {nan} (_ bv{quiet} {width}))");
            format!("(ite (fp.isNaN {float}) {nan} (fp.to_ieee_bv {float}))")
        }
        Head::Function(name) => format!("({name} {all})"),
        Head::Predicate(name) => format!("(ite ({name} {all}) #b1 #b0)"),
        Head::Uninterpreted(name) if operands.is_empty() => format!("|{name}|"),
        Head::Uninterpreted(name) => format!("(|{name}| {all})"),
    })
}
