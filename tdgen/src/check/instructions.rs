//! The rules that end a chain: instructions and declarations must fit the registers and types that they are given.

use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::{Action, Machine, Op, Shape, Type, TypeId};

use super::typing::{Abstract, Typer};

/// The product of the numbers in a directive, such as `.u32` or `.f16x2`, if it has any.
pub fn declared_bits(directive: &str) -> Option<u32> {
    let numbers = directive.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    numbers.reduce(u32::saturating_mul)
}

impl Typer<'_> {
    pub fn check_declaration(&mut self, types: [Type; 2], directive: &str, holder: TypeId) {
        let (ty, holder) = (types[0], self.evaluate(holder, types));
        if holder != ty && !(ty.is_int() && holder.is_int() && holder.bits() > ty.bits()) {
            self.note(format!("{holder:?} cannot hold {ty:?}"));
        }
        if let Some(bits) = declared_bits(directive).filter(|&bits| bits < holder.bits()) {
            self.note(format!("`{directive}` declares {bits} bits, but {holder:?} has {}", holder.bits()));
        }
    }

    pub fn check_instruction(&mut self, action: Action, results: &[Type], operands: &[Abstract]) {
        let class = |ty| if let Shape::Register(class) = self.tables().shape(ty) { Some(class) } else { None };
        let mut types =
            results.iter().copied().chain(operands.iter().filter(|value| !value.is_constant).map(|value| value.ty));
        if let Some(ty) = types.find(|&ty| ty != Type::LABEL && class(ty).is_none()) {
            return self.note(format!("no register class holds {ty:?}"));
        }
        let Action::Instruction(text) = action else {
            if results.len() != 1 || operands.first().is_none_or(|operand| class(operand.ty) != class(results[0])) {
                self.note("an alias needs its operand and its result in the same register class".into());
            }
            return;
        };
        self.check_template(self.tables().bytes(text), results.len(), operands);
    }

    /// The printer cannot follow an action, and knows no traits.
    pub fn check_printed(&mut self, op: Op, action: Action, results: &[Type], operands: &[Abstract]) {
        let name = self.tables().name(op);
        let Action::Instruction(text) = action else {
            return self.note(format!("the printer builds `{name}` itself, so only an `Instruction` can answer it"));
        };
        let is_special = |piece| matches!(piece, Piece::Blank(Blank::Qualifier | Blank::Space | Blank::Address, _));
        if template::pieces(self.tables().bytes(text)).any(is_special) {
            self.note(format!("the template of `{name}` can have only plain operands and results"));
        }
        self.check_instruction(action, results, operands);
    }

    /// An intrinsic's instruction works on the registers that hold its values.
    pub fn check_intrinsic_instruction(&mut self, action: Action, results: &[Type], operands: &[Abstract]) {
        let results: Vec<Type> = results.iter().flat_map(|&ty| self.tables().registers(ty)).collect();
        let registers =
            |&value: &Abstract| self.tables().registers(value.ty).into_iter().map(move |ty| value.with_type(ty));
        let operands: Vec<Abstract> = operands.iter().flat_map(registers).collect();
        self.check_instruction(action, &results, &operands);
    }

    fn check_template(&mut self, text: &[u8], results: usize, operands: &[Abstract]) {
        let mut is_written = vec![false; results];
        let mut is_missing: Vec<bool> = operands.iter().map(|operand| !operand.chooses_form).collect();
        for piece in template::pieces(text) {
            let Piece::Blank(blank, index) = piece else { continue };
            match (blank, operands.get(index as usize), is_written.get_mut(index as usize)) {
                (Blank::Qualifier, ..) => {}
                (Blank::Result, _, Some(is_written)) => *is_written = true,
                (Blank::Result, _, None) => self.note(format!("there is no result `$d{index}`")),
                (_, None, _) => self.note(format!("there is no operand `$a{index}`")),
                (Blank::Space, Some(operand), _) if !operand.ty.is_pointer() => {
                    self.note(format!("{:?} has no address space", operand.ty))
                }
                (Blank::Space, ..) => {}
                _ => is_missing[index as usize] = false,
            }
        }
        self.unprinted = is_missing.iter().position(|&is_missing| is_missing);
        if let Some(index) = is_written.iter().position(|is_written| !is_written) {
            self.note(format!("the template never writes the result `$d{index}`"));
        }
    }
}
