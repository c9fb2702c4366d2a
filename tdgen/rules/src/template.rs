//! Instruction templates: text in which a marker byte and an index stand for each blank.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Blank {
    /// A register, or a constant in place.
    Operand,
    /// A register, into which a constant is moved first.
    Register,
    /// What goes between the brackets of a memory operand.
    Address,
    /// The qualifier for a pointer's address space.
    Space,
    Result,
    Qualifier,
}

const BLANKS: [Blank; 6] =
    [Blank::Operand, Blank::Register, Blank::Address, Blank::Space, Blank::Result, Blank::Qualifier];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Piece<'a> {
    Text(&'a [u8]),
    Blank(Blank, u8),
}

impl Blank {
    pub fn encode(self, index: u8) -> [u8; 2] {
        [self as u8, index]
    }
}

#[inline]
pub fn pieces(mut template: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = match BLANKS.get(*template.first()? as usize) {
            Some(&blank) => (Piece::Blank(blank, template[1]), 2),
            None => {
                let length = template.iter().position(|&byte| (byte as usize) < BLANKS.len());
                let length = length.unwrap_or(template.len());
                (Piece::Text(&template[..length]), length)
            }
        };
        template = &template[length..];
        Some(piece)
    })
}
