//! The identities that terms are built with. Proofs rest on them, so they are tested on random terms, and
//! those of division and conversion with the solver.

use super::terms::{Head, Node, Sort, Term, Terms, WORD, ones};

const DIVISIONS: [&str; 4] = ["bvudiv", "bvurem", "bvsdiv", "bvsrem"];

impl Terms {
    pub(super) fn simplify(&mut self, node: &Node) -> Option<Term> {
        match (&node.head, node.sort, &node.operands[..]) {
            (&Head::Extract(low), Sort::Bits(width), &[whole]) => self.simplify_extract(whole, low, width),
            (Head::Concat, Sort::Bits(width), &[high, low]) => self.simplify_concat(high, low, width),
            (Head::IfThenElse, _, &[_, then, otherwise]) if then == otherwise => Some(then),
            (Head::IfThenElse, _, &[condition, then, otherwise]) => {
                match (self.value(condition), &self.node(then).head, &self.node(then).operands[..]) {
                    (Some(holds), ..) => Some(if holds == 1 { then } else { otherwise }),
                    (_, Head::IfThenElse, &[again, inner, _]) if again == condition => {
                        Some(self.if_then_else(condition, inner, otherwise))
                    }
                    _ => None,
                }
            }
            (Head::Decode, sort, &[bits]) => self.encoded(bits).filter(|&float| self.node(float).sort == sort),
            (Head::Encode, _, &[float, nan]) => (self.encoded(nan) == Some(float)).then_some(nan),
            (Head::Predicate(name), _, &[a, b]) => {
                let holds = match (&**name, self.value(a).zip(self.value(b))) {
                    ("=", _) if a == b => true,
                    ("=", Some((a, b))) => a == b,
                    ("bvult", Some((a, b))) => a < b,
                    _ => return None,
                };
                Some(self.truth(holds))
            }
            // An extension does not change the number that is converted.
            (Head::Function(name), Sort::Float { .. }, &[integer]) if name.starts_with("(_ to_fp") => {
                let narrow = self.extended(integer, !name.starts_with("(_ to_fp_unsigned"))?;
                Some(self.make(node.head.clone(), node.sort, &[narrow]))
            }
            (Head::Function(name), Sort::Bits(width), &[sign]) if name.starts_with("(_ repeat") && width <= WORD => {
                Some(self.constant(width, self.value(sign)?.wrapping_neg()))
            }
            (Head::Function(name), Sort::Bits(width), &[a, b]) => self.simplify_binary(name, a, b, width),
            _ => None,
        }
    }

    /// The float whose bits these are.
    fn encoded(&self, bits: Term) -> Option<Term> {
        let node = self.node(bits);
        (node.head == Head::Encode).then(|| node.operands[0])
    }

    /// What a term is the sign extension or the zero extension of.
    fn extended(&mut self, term: Term, is_signed: bool) -> Option<Term> {
        let (Head::Concat, &[_, low]) = (&self.node(term).head, &self.node(term).operands[..]) else { return None };
        let width = self.width(term);
        let extension = if is_signed { self.sign_extend(low, width) } else { self.zero_extend(low, width) };
        (extension == term).then_some(low)
    }

    fn simplify_extract(&mut self, whole: Term, start: u32, width: u32) -> Option<Term> {
        if width == self.width(whole) {
            return Some(whole);
        }
        let Node { head, operands, .. } = self.node(whole).clone();
        Some(match (head, &operands[..]) {
            (Head::Constant(value), _) => self.constant(width, value >> start),
            (Head::Extract(low), &[inner]) => self.extract(inner, low + start, width),
            // A quotient or remainder of extended numbers has the low bits of the narrow one, even for a divisor of 0.
            (Head::Function(name), &[a, b]) if start == 0 && DIVISIONS.contains(&&*name) => {
                let [a, b] = [a, b].map(|wide| self.extended(wide, name.starts_with("bvs")));
                let (a, b) = a.zip(b).filter(|&(a, b)| [a, b].map(|narrow| self.width(narrow)) == [width; 2])?;
                self.binary(&name, a, b)
            }
            (Head::Concat, &[high, low]) => match self.width(low) {
                seam if start >= seam => self.extract(high, start - seam, width),
                seam if start + width <= seam => self.extract(low, start, width),
                seam => {
                    let (high, low) =
                        (self.extract(high, 0, start + width - seam), self.extract(low, start, seam - start));
                    self.concat(high, low)
                }
            },
            _ => return None,
        })
    }

    fn simplify_concat(&mut self, high: Term, low: Term, width: u32) -> Option<Term> {
        let (upper, lower, seam) = (self.node(high), self.node(low), self.width(low));
        match (&upper.head, &lower.head) {
            (&Head::Constant(high), &Head::Constant(low)) if width <= WORD => {
                Some(self.constant(width, high << seam | low))
            }
            (&Head::Extract(next), &Head::Extract(start))
                if upper.operands == lower.operands && next == start + seam =>
            {
                Some(self.extract(lower.operands[0], start, width))
            }
            _ => None,
        }
    }

    /// A constant operand of a commutative function is last.
    fn simplify_binary(&mut self, name: &str, a: Term, b: Term, width: u32) -> Option<Term> {
        let all = (width <= WORD).then(|| ones(width));
        let (x, y) = (self.value(a), self.value(b));
        Some(match (name, x, y) {
            ("bvadd", Some(x), Some(y)) => self.constant(width, x.wrapping_add(y)),
            ("bvsub", Some(x), Some(y)) => self.constant(width, x.wrapping_sub(y)),
            ("bvand", Some(x), Some(y)) => self.constant(width, x & y),
            ("bvor", Some(x), Some(y)) => self.constant(width, x | y),
            ("bvxor", Some(x), Some(y)) => self.constant(width, x ^ y),
            ("bvor" | "bvxor" | "bvshl" | "bvlshr", _, Some(0)) => a,
            ("bvand", _, Some(0)) => b,
            ("bvand", _, Some(_)) if y == all => a,
            ("bvor", _, Some(_)) if y == all => b,
            ("bvand" | "bvor", ..) if a == b => a,
            ("bvand", ..) if self.is_complement(b, a) => self.constant(width, 0),
            ("bvshl" | "bvlshr", _, Some(distance)) if distance < width.into() => {
                let (distance, kept) = (distance as u32, width - distance as u32);
                let zeros = self.constant(distance, 0);
                let rest = self.extract(a, if name == "bvshl" { 0 } else { distance }, kept);
                if name == "bvshl" { self.concat(rest, zeros) } else { self.concat(zeros, rest) }
            }
            _ => return None,
        })
    }

    fn is_complement(&self, term: Term, of: Term) -> bool {
        match (&self.node(term).head, &self.node(term).operands[..]) {
            (Head::Function(name), &[inner, mask]) => {
                &**name == "bvxor" && inner == of && self.value(mask) == Some(ones(self.width(term)))
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prove::solver::{Answer, Solver};

    /// Builds a random term, and works out its value beside it with plain arithmetic.
    fn random(terms: &mut Terms, rng: &mut fastrand::Rng, pool: &[(Term, u128)]) -> (Term, u128) {
        let [(a, x), (b, y)] = [(); 2].map(|()| pool[rng.usize(pool.len().saturating_sub(12)..pool.len())]);
        let width = terms.width(a);
        let (b, y) = (terms.zero_extend(b, width), y & ones(width));
        let distance = y.min(128) as u32;
        let (term, value) = match rng.u32(..13) {
            0 => (terms.binary("bvadd", a, b), x.wrapping_add(y)),
            1 => (terms.binary("bvsub", a, b), x.wrapping_sub(y)),
            2 => (terms.and(a, b), x & y),
            3 => (terms.or(a, b), x | y),
            4 => (terms.binary("bvxor", a, b), x ^ y),
            5 => (terms.binary("bvshl", a, b), x.unbounded_shl(distance)),
            6 => (terms.binary("bvlshr", a, b), x.unbounded_shr(distance)),
            7 => (terms.predicate("=", &[a, b]), (x == y).into()),
            8 => (terms.predicate("bvult", &[a, b]), (x < y).into()),
            9 => {
                let value = ones(rng.u32(..=width));
                (terms.constant(width, value), value)
            }
            10 if width <= 32 => (terms.concat(a, b), x << width | y),
            11 => {
                let start = rng.u32(..width);
                (terms.extract(a, start, rng.u32(1..=width - start)), x >> start)
            }
            _ => {
                let (condition, holds) = (terms.extract(pool[0].0, 0, 1), pool[0].1 & 1 == 1);
                (terms.if_then_else(condition, a, b), if holds { x } else { y })
            }
        };
        (term, value & ones(terms.width(term)))
    }

    /// The solver sees the wide form, because `opaque` hides the extension from the identities.
    #[test]
    #[ignore = "needs z3"]
    fn narrowing_keeps_the_value() {
        let (mut terms, mut solver) = (Terms::default(), Solver::new("z3".as_ref()));
        let mut assert_equal = |terms: &mut Terms, narrowed: Term, wide: Term| {
            assert!(narrowed != wide);
            let is_equal = terms.predicate("=", &[narrowed, wide]);
            let differs = terms.not(is_equal);
            assert!(matches!(solver.solve(terms, differs, 16).unwrap(), Answer::Unsatisfiable));
        };
        for (width, is_signed) in [1, 2, 5].into_iter().flat_map(|width| [(width, false), (width, true)]) {
            let extend = if is_signed { Terms::sign_extend } else { Terms::zero_extend };
            let plain = [(); 2].map(|()| terms.variable(width)).map(|narrow| extend(&mut terms, narrow, 7));
            let zero = terms.constant(7, 0);
            let opaque = plain.map(|wide| terms.binary("bvadd", wide, zero));
            for name in DIVISIONS {
                let [narrowed, wide] = [plain, opaque].map(|[a, b]| {
                    let result = terms.binary(name, a, b);
                    terms.extract(result, 0, width)
                });
                assert_equal(&mut terms, narrowed, wide);
            }
            for name in ["(_ to_fp 3 3) RNE", "(_ to_fp_unsigned 3 3) RNE"] {
                let sort = Sort::Float { exponent: 3, precision: 3 };
                let [narrowed, wide] =
                    [plain, opaque].map(|[a, _]| terms.make(Head::Function(name.into()), sort, &[a]));
                assert_equal(&mut terms, narrowed, wide);
            }
        }
    }

    #[test]
    fn identities_keep_the_value() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut terms = Terms::default();
            let mut pool = Vec::from([3, 8, 8, 32].map(|width| (terms.variable(width), rng.u128(..) & ones(width))));
            let inputs =
                pool.iter().map(|&(input, value)| (input, terms.constant(terms.width(input), value))).collect();
            for _ in 0..40 {
                let (term, value) = random(&mut terms, &mut rng, &pool);
                let folded = terms.substitute(term, &inputs);
                // Only a shift that is too far stays unfolded.
                if let Some(found) = terms.value(folded) {
                    assert_eq!(found, value);
                    pool.push((term, value));
                }
            }
            assert!(pool.len() > 10);
        }
    }
}
