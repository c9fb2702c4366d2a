//! Follows a variable's location to its bytes. gimli's own evaluator cannot, as PTX numbers a register by its name.

use gimli::{DwOp, EndianSlice, LittleEndian, Reader, constants as dw};

use super::Debugger;
use super::entries::{Entry, Value};
use crate::code::{Body, Name};
use crate::load::Image;
use crate::memory::{Arena, Space, read_number};

/// A byte that has no location is missing.
pub type Bytes = Vec<Option<u8>>;

/// What a thread that has stopped can see.
pub struct Stopped<'s> {
    pub address: u64,
    pub body: &'s Body,
    pub slots: &'s [u64],
    pub image: &'s Image,
    pub local: &'s Arena,
    pub shared: &'s Arena,
    pub parameters: &'s Arena,
}

impl Stopped<'_> {
    /// No space is for a generic address.
    pub fn read(&self, space: Option<Space>, address: u64, size: u64) -> Option<&[u8]> {
        let (space, address) = space.map_or_else(|| self.image.of_generic(address), |space| (space, address));
        let arena = match self.image.home(space) {
            Space::Global => &self.image.global,
            Space::Const => &self.image.constant,
            Space::Param => self.parameters,
            Space::Shared => self.shared,
            Space::Local => self.local,
        };
        arena.get(address, size).ok()
    }

    /// The address of a variable with its space, or the value of a register.
    fn look_up(&self, name: &str) -> Option<(Option<Space>, u64)> {
        match self.body.names.get(name) {
            Some(&Name::Slot(space, slot)) => Some((space, self.slots[slot as usize])),
            Some(&Name::Static(space, address)) => Some((Some(space), address)),
            _ => self.image.named.get(name).map(|&(space, address, _)| (Some(space), address)),
        }
    }

    fn register(&self, number: u64) -> Option<u64> {
        Some(self.look_up(std::str::from_utf8(&number.to_be_bytes()).ok()?.trim_start_matches('\0'))?.1)
    }
}

/// By the PTX Writer's Guide to Interoperability.
fn space_of_class(class: i128) -> Option<Space> {
    [(4, Space::Const), (5, Space::Global), (6, Space::Local), (7, Space::Param), (8, Space::Shared)]
        .into_iter()
        .find_map(|(number, space)| (number == class).then_some(space))
}

impl Debugger {
    /// Gives nothing for a location that cannot be followed.
    pub(super) fn bytes_of(&self, variable: &Entry, size: u64, thread: &Stopped) -> Option<Bytes> {
        let expression = match self.entries.value(variable, dw::DW_AT_location) {
            Some(Value::Bytes(expression)) => Some(expression),
            Some(Value::List(ranges)) => {
                ranges.iter().find(|(range, _)| range.contains(&thread.address)).map(|(_, bytes)| bytes)
            }
            _ => None,
        };
        let space = self.entries.number(variable, dw::DW_AT_address_class).and_then(space_of_class);
        let mut bytes = match (expression, self.entries.number(variable, dw::DW_AT_const_value)) {
            (Some(expression), _) => self.evaluate(expression, space, size, thread)?,
            (_, constant) => constant.into_iter().flat_map(i128::to_le_bytes).map(Some).collect(),
        };
        bytes.resize(size as usize, None);
        Some(bytes)
    }

    fn evaluate(&self, expression: &[u8], class: Option<Space>, size: u64, thread: &Stopped) -> Option<Bytes> {
        let (mut rest, mut bytes, mut stack) = (EndianSlice::new(expression, LittleEndian), Bytes::new(), Vec::new());
        // The space of the address on the stack, and the value of a register that is itself the variable.
        let (mut space, mut held) = (None, None::<u64>);
        loop {
            let op = rest.read_u8().ok().map(DwOp);
            let top = match op {
                Some(dw::DW_OP_addr) => {
                    let (home, address) = thread.look_up(self.names.get(rest.read_u64().ok()? as usize)?)?;
                    space = home;
                    address
                }
                Some(dw::DW_OP_bregx) => {
                    space = None;
                    thread.register(rest.read_uleb128().ok()?)?.wrapping_add_signed(rest.read_sleb128().ok()?)
                }
                Some(dw::DW_OP_regx) => {
                    held = Some(thread.register(rest.read_uleb128().ok()?)?);
                    continue;
                }
                Some(dw::DW_OP_constu) => rest.read_uleb128().ok()?,
                Some(dw::DW_OP_plus_uconst) => u64::wrapping_add(stack.pop()?, rest.read_uleb128().ok()?),
                Some(dw::DW_OP_minus) => stack.pop()?.wrapping_neg().wrapping_add(stack.pop()?),
                Some(dw::DW_OP_deref) => read_number(thread.read(space.take(), stack.pop()?, 8)?),
                None if !bytes.is_empty() => return Some(bytes),
                None | Some(dw::DW_OP_piece) => {
                    let size = if op.is_some() { rest.read_uleb128().ok()?.min(size) } else { size };
                    let end = bytes.len() + size as usize;
                    match (held.take(), stack.pop()) {
                        (Some(value), _) => bytes.extend(value.to_le_bytes().map(Some)),
                        (_, Some(address)) => {
                            bytes.extend(thread.read(class, address, size)?.iter().copied().map(Some))
                        }
                        _ => {}
                    }
                    bytes.resize(end, None);
                    if op.is_none() {
                        return Some(bytes);
                    }
                    continue;
                }
                _ => return None,
            };
            stack.push(top);
        }
    }
}
