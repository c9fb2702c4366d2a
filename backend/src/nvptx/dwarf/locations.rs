//! Location expressions, and lists of them.

use gimli::constants as dw;

use super::data::{Address, Data, Section};
use super::describer::Describer;
use super::description::{Base, Piece, Span};
use super::tree::Entry;
use crate::ir::debug::Fragment;

impl Describer<'_, '_> {
    /// With no pieces, a variable has no location, which a debugger shows as optimized out.
    pub fn locate(&mut self, entry: Entry, pieces: &[Piece]) {
        let (Some(first), size) = (pieces.first(), self.tree.address_size) else { return };
        self.address_class(entry, first);
        self.tree.block(entry, dw::DW_AT_location, |data| write_pieces(data, pieces, size));
    }

    pub fn locate_in_ranges(&mut self, entry: Entry, function: u32, ranges: &[(Span, Vec<Piece>)]) {
        let (Some((_, first)), size) = (ranges.first(), self.tree.address_size) else { return };
        self.address_class(entry, &first[0]);
        let list = &mut self.location_lists;
        self.tree.address(entry, dw::DW_AT_location, Address::Within(Section::Locations, list.len()));
        for (span, pieces) in ranges {
            span.iter().for_each(|&label| list.address(Address::Label { function, label }, size));
            list.fixed(0, 2);
            let expression = list.extent_of(|data| write_pieces(data, pieces, size)).bytes;
            list.patch(expression.start - 2, expression.len() as u32, 2);
        }
        (0..2).for_each(|_| list.fixed(0, size));
    }

    fn address_class(&mut self, entry: Entry, piece: &Piece) {
        let class = self.module.target.space(piece.space).map_or(0, |space| space.address_class);
        self.tree.nonzero(entry, dw::DW_AT_address_class, class.into());
    }
}

fn write_pieces(data: &mut Data, pieces: &[Piece], address_size: u8) {
    let mut done = 0;
    for piece in pieces {
        // A piece with no address is missing.
        write_piece_size(data, piece.fragment.start - done);
        write_address(data, piece, address_size);
        if piece.fragment != Fragment::WHOLE {
            write_piece_size(data, piece.fragment.end - piece.fragment.start);
        }
        done = piece.fragment.end;
    }
}

fn write_piece_size(data: &mut Data, bits: u64) {
    if !bits.is_multiple_of(8) {
        data.bytes.push(dw::DW_OP_bit_piece.0);
        data.unsigned(bits);
        data.unsigned(0);
    } else if bits > 0 {
        data.bytes.push(dw::DW_OP_piece.0);
        data.unsigned(bits / 8);
    }
}

fn write_address(data: &mut Data, Piece { base, offsets, .. }: &Piece, size: u8) {
    if let Base::Register(name) = *base {
        data.bytes.push(dw::DW_OP_bregx.0);
        data.unsigned(name);
        data.signed(offsets[0]);
    } else {
        // ptxas turns the address of a stack variable into an offset from the frame.
        data.bytes.push(dw::DW_OP_addr.0);
        data.address(Address::Of(*base), size);
        write_offset(data, offsets[0]);
    }
    for &offset in &offsets[1..] {
        data.bytes.push(dw::DW_OP_deref.0);
        write_offset(data, offset);
    }
}

fn write_offset(data: &mut Data, offset: i64) {
    if offset != 0 {
        data.bytes.push(if offset > 0 { dw::DW_OP_plus_uconst.0 } else { dw::DW_OP_constu.0 });
        data.unsigned(offset.unsigned_abs());
        data.bytes.extend((offset < 0).then_some(dw::DW_OP_minus.0));
    }
}
