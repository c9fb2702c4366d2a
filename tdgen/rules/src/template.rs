//! Instruction templates: a blank is a marker byte and an index, and text has its length before it.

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

impl Piece<'_> {
    pub fn encode(self, template: &mut Vec<u8>) {
        match self {
            Piece::Blank(blank, index) => template.extend([blank as u8, index]),
            Piece::Text(text) => {
                text.chunks(128).for_each(|run| template.extend([(BLANKS.len() + run.len()) as u8].iter().chain(run)))
            }
        }
    }
}

#[inline]
pub fn pieces(mut template: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let marker = *template.first()? as usize;
        let (piece, length) = match marker.checked_sub(BLANKS.len()) {
            Some(length) => (Piece::Text(&template[1..=length]), 1 + length),
            None => (Piece::Blank(BLANKS[marker], template[1]), 2),
        };
        template = &template[length..];
        Some(piece)
    })
}
