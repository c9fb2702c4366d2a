//! Textbook identities of multiplication, division and float arithmetic, whose circuits are too large to search.
//!
//! They hold at every width. Proofs rest on them, so a test proves each with the solver at narrow widths.

use super::terms::{Head, Node, Sort, Term, Terms, ones};

impl Terms {
    /// Conditions that always hold of a term. Integers wider than `word` are also related to their halves.
    pub(super) fn lemmas(&mut self, term: Term, word: u32) -> Vec<Term> {
        let Node { head: Head::Function(name), sort, operands } = self.node(term).clone() else { return Vec::new() };
        let has_halves = self.width(term) > word && self.width(term).is_multiple_of(2);
        match (&*name, &operands[..]) {
            ("bvmul", &[a, b]) if self.width(term) > 2 * word && has_halves => self.of_product(term, a, b),
            ("bvudiv", &[a, b]) if has_halves => vec![self.of_small_operands(term, &name, a, b)],
            ("bvurem", &[a, b]) => {
                let (is_by_zero, is_less) = (self.is_zero(b), self.predicate("bvult", &[term, b]));
                let small = has_halves.then(|| self.of_small_operands(term, &name, a, b));
                [self.of_remainder(term, "bvudiv", a, b), self.or(is_by_zero, is_less)]
                    .into_iter()
                    .chain(small)
                    .collect()
            }
            ("bvsdiv", &[a, b]) => {
                let [(a_sign, a), (b_sign, b)] = [a, b].map(|operand| self.sign_and_magnitude(operand));
                let (sign, size) = (self.binary("bvxor", a_sign, b_sign), self.binary("bvudiv", a, b));
                let quotient = self.negated_if(sign, size);
                vec![self.equal(term, quotient)]
            }
            ("bvsrem", &[a, b]) => {
                let [(sign, a_size), (_, b_size)] = [a, b].map(|operand| self.sign_and_magnitude(operand));
                let size = self.binary("bvurem", a_size, b_size);
                let remainder = self.negated_if(sign, size);
                vec![self.equal(term, remainder), self.of_remainder(term, "bvsdiv", a, b)]
            }
            ("fp.sub RNE", &[a, b]) => {
                let negated = self.negated(b);
                let sum = self.binary("fp.add RNE", a, negated);
                vec![self.equal(term, sum)]
            }
            ("fp.fma RNE", &[a, b, c]) => self.of_fused(term, sort, [a, b, c]),
            (_, &[integer]) if matches!(self.node(integer).sort, Sort::Bits(_)) && name.ends_with(") RNE") => {
                let Some(format) = name.strip_prefix("(_ to_fp ") else { return Vec::new() };
                let (sign, size) = self.sign_and_magnitude(integer);
                let size = self.make(Head::Function(format!("(_ to_fp_unsigned {format}").into()), sort, &[size]);
                let float = self.negated_if(sign, size);
                vec![self.equal(term, float)]
            }
            _ => Vec::new(),
        }
    }

    fn of_remainder(&mut self, remainder: Term, division: &str, a: Term, b: Term) -> Term {
        let quotient = self.binary(division, a, b);
        let multiple = self.binary("bvmul", quotient, b);
        let rest = self.binary("bvsub", a, multiple);
        self.equal(remainder, rest)
    }

    /// Operands that fit in half the width can be divided there, unless by zero.
    fn of_small_operands(&mut self, term: Term, division: &str, a: Term, b: Term) -> Term {
        let [[a_low, a_high], [b_low, b_high]] = [a, b].map(|operand| self.halves(operand));
        let (high, narrow) = (self.or(a_high, b_high), self.binary(division, a_low, b_low));
        let (fit, narrow) = (self.is_zero(high), self.zero_extend(narrow, self.width(term)));
        let cases = [self.not(fit), self.is_zero(b), self.equal(term, narrow)];
        self.any_of(cases)
    }

    /// Long multiplication, with halves for digits.
    fn of_product(&mut self, product: Term, a: Term, b: Term) -> Vec<Term> {
        let (width, [[a_low, a_high], [b_low, b_high]]) = (self.width(product), [a, b].map(|whole| self.halves(whole)));
        let (low, [found_low, _]) = (self.binary("bvmul", a_low, b_low), self.halves(product));
        let by_digits = if [a_high, b_high].iter().all(|&high| self.value(high) == Some(0)) && width.is_multiple_of(4) {
            let [[a0, a1], [b0, b1]] = [a_low, b_low].map(|half| self.halves(half));
            let [p00, p01, p10, p11] = [(a0, b0), (a0, b1), (a1, b0), (a1, b1)].map(|(a, b)| self.full_product(a, b));
            // Each sum fits, since the square of the largest digit leaves room for two more.
            let [digit0, carry] = self.halves(p00);
            let row = self.add_digit(p10, carry);
            let [middle, row_carry] = self.halves(row);
            let middle = self.add_digit(p01, middle);
            let [digit1, carry] = self.halves(middle);
            let top = self.add_digit(p11, row_carry);
            let (top, bottom) = (self.add_digit(top, carry), self.concat(digit1, digit0));
            self.concat(top, bottom)
        } else {
            let full = self.full_product(a_low, b_low);
            let [low, carry] = self.halves(full);
            let [left, right] = [(a_low, b_high), (a_high, b_low)].map(|(a, b)| self.binary("bvmul", a, b));
            let across = self.binary("bvadd", left, right);
            let high = self.binary("bvadd", carry, across);
            self.concat(high, low)
        };
        vec![self.equal(found_low, low), self.equal(product, by_digits)]
    }

    /// A factor of 1 or -1 leaves a sum, and an addend of -0 a product.
    fn of_fused(&mut self, term: Term, sort: Sort, [a, b, c]: [Term; 3]) -> Vec<Term> {
        let Sort::Float { exponent, precision } = sort else { return Vec::new() };
        let [zero, one] = [0, ones(exponent - 1) << (precision - 1)].map(|bits| {
            let bits = self.constant(exponent + precision, bits);
            self.make(Head::Decode, sort, &[bits])
        });
        let [minus_zero, minus_one, minus_a] = [zero, one, a].map(|float| self.negated(float));
        let cases = [
            (b, one, self.binary("fp.add RNE", a, c)),
            (b, minus_one, self.binary("fp.add RNE", minus_a, c)),
            (c, minus_zero, self.binary("fp.mul RNE", a, b)),
        ];
        Vec::from(cases.map(|(operand, number, result)| {
            let (premise, conclusion) = (self.equal(operand, number), self.equal(term, result));
            self.implies(premise, conclusion)
        }))
    }

    fn full_product(&mut self, a: Term, b: Term) -> Term {
        let [a, b] = [a, b].map(|digit| self.zero_extend(digit, 2 * self.width(digit)));
        self.binary("bvmul", a, b)
    }

    fn add_digit(&mut self, number: Term, digit: Term) -> Term {
        let digit = self.zero_extend(digit, self.width(number));
        self.binary("bvadd", number, digit)
    }

    /// The low one first.
    fn halves(&mut self, whole: Term) -> [Term; 2] {
        let half = self.width(whole) / 2;
        [0, half].map(|start| self.extract(whole, start, half))
    }

    fn is_zero(&mut self, term: Term) -> Term {
        let zero = self.constant(self.width(term), 0);
        self.equal(term, zero)
    }

    fn negated(&mut self, term: Term) -> Term {
        let sort = self.node(term).sort;
        let name = if matches!(sort, Sort::Bits(_)) { "bvneg" } else { "fp.neg" };
        self.make(Head::Function(name.into()), sort, &[term])
    }

    fn negated_if(&mut self, condition: Term, term: Term) -> Term {
        let negated = self.negated(term);
        self.if_then_else(condition, negated, term)
    }

    fn sign_and_magnitude(&mut self, integer: Term) -> (Term, Term) {
        let sign = self.extract(integer, self.width(integer) - 1, 1);
        (sign, self.negated_if(sign, integer))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prove::solver::{Answer, Solver};

    #[test]
    #[ignore = "needs z3"]
    fn lemmas_hold() {
        let (mut terms, mut solver, mut subjects) = (Terms::default(), Solver::new("z3".as_ref()), Vec::new());
        for width in [4, 6] {
            let [a, b] = [(); 2].map(|()| terms.variable(width));
            subjects.extend(["bvmul", "bvudiv", "bvurem", "bvsdiv", "bvsrem"].map(|name| terms.binary(name, a, b)));
            subjects.push(terms.full_product(a, b));
        }
        for (exponent, precision) in [(3, 3), (4, 5)] {
            let sort = Sort::Float { exponent, precision };
            let bits = [(); 3].map(|()| terms.variable(exponent + precision));
            let floats = bits.map(|bits| terms.make(Head::Decode, sort, &[bits]));
            subjects.push(terms.binary("fp.sub RNE", floats[0], floats[1]));
            subjects.push(terms.make(Head::Function("fp.fma RNE".into()), sort, &floats));
            subjects.push(terms.make(
                Head::Function(format!("(_ to_fp {exponent} {precision}) RNE").into()),
                sort,
                &bits[..1],
            ));
        }
        for subject in subjects {
            let lemmas = terms.lemmas(subject, 1);
            assert!(!lemmas.is_empty(), "{subject}");
            for lemma in lemmas {
                let fails = terms.not(lemma);
                assert!(matches!(solver.solve(&mut terms, fails, 64).unwrap(), Answer::Unsatisfiable), "{subject}");
            }
        }
    }
}
