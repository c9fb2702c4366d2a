//! Shows bytes as a value of a type. A pointer is shown as `&` and what it leads to, so that no address is.

use gimli::{DwAte, EndianSlice, LittleEndian, Reader, constants as dw};

use super::entries::{Entries, Entry, LONGEST_CHAIN, Value};
use super::{Debugger, Stopped};

const MISSING: &str = "<optimized out>";
const UNKNOWN: &str = "?";
/// Of pointers that are followed, and of types within each other.
const FOLLOWED_POINTERS: usize = 2;
const DEEPEST: usize = 16;
const LARGEST: u64 = 1 << 16;

#[derive(Clone, Copy)]
struct Viewer<'v> {
    entries: &'v Entries,
    thread: &'v Stopped<'v>,
    pointers: usize,
    depth: usize,
}

impl Debugger {
    pub(super) fn show_variable(&self, variable: &Entry, thread: &Stopped) -> String {
        let viewer = Viewer { entries: &self.entries, thread, pointers: 0, depth: 0 };
        let shown = viewer
            .type_of(variable)
            .and_then(|ty| viewer.show(ty, &self.bytes_of(variable, viewer.size(ty)?, thread)?));
        shown.unwrap_or_else(|| UNKNOWN.into())
    }
}

/// Of up to 16 bytes.
fn bits_of(bytes: &[Option<u8>]) -> Option<u128> {
    bytes.iter().try_rfold(0, |bits: u128, &byte| Some(bits << 8 | u128::from(byte?)))
}

fn sign_extend(bits: u128, width: usize) -> i128 {
    let spare = 128 - width.clamp(1, 128);
    (bits << spare) as i128 >> spare
}

impl<'v> Viewer<'v> {
    /// Without its names and qualifiers.
    fn type_of(&self, entry: &'v Entry) -> Option<&'v Entry> {
        let types = std::iter::successors(Some(entry), |entry| self.entries.target(entry, dw::DW_AT_type));
        let is_alias =
            |ty: &&Entry| matches!(ty.tag, dw::DW_TAG_typedef | dw::DW_TAG_const_type | dw::DW_TAG_volatile_type);
        types.skip(1).take(LONGEST_CHAIN).find(|ty| !is_alias(ty))
    }

    fn deeper(self) -> Option<Self> {
        (self.depth < DEEPEST).then_some(Viewer { depth: self.depth + 1, ..self })
    }

    fn counts(&self, array: &Entry) -> Option<Vec<u64>> {
        self.entries.children(array).map(|range| self.entries.number(range, dw::DW_AT_count)?.try_into().ok()).collect()
    }

    fn size(&self, ty: &'v Entry) -> Option<u64> {
        let size = match ty.tag {
            dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type => 8,
            dw::DW_TAG_array_type => {
                self.counts(ty)?.into_iter().try_fold(self.deeper()?.size(self.type_of(ty)?)?, u64::checked_mul)?
            }
            _ => self.entries.number(ty, dw::DW_AT_byte_size)?.try_into().ok()?,
        };
        (size <= LARGEST).then_some(size)
    }

    fn show(&self, ty: &'v Entry, bytes: &[Option<u8>]) -> Option<String> {
        let (inner, bytes) = (self.deeper()?, bytes.get(..self.size(ty)? as usize)?);
        match (ty.tag, bits_of(bytes)) {
            (dw::DW_TAG_array_type, _) => inner.array(self.type_of(ty)?, &self.counts(ty)?, bytes),
            (dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type, _) => {
                inner.structure(ty, bytes)
            }
            (_, None) => Some(MISSING.into()),
            (_, Some(bits)) => inner.scalar(ty, bits, 8 * bytes.len()),
        }
    }

    fn scalar(&self, ty: &'v Entry, bits: u128, width: usize) -> Option<String> {
        let encoding = self.entries.number(ty, dw::DW_AT_encoding).map(|number| DwAte(number as u8));
        Some(match (ty.tag, encoding, width) {
            (_, Some(dw::DW_ATE_boolean), _) if bits < 2 => (bits == 1).to_string(),
            (_, Some(dw::DW_ATE_float), 32) => f32::from_bits(bits as u32).to_string(),
            (_, Some(dw::DW_ATE_float), 64) => f64::from_bits(bits as u64).to_string(),
            (_, Some(dw::DW_ATE_signed | dw::DW_ATE_signed_char), _) => sign_extend(bits, width).to_string(),
            (_, Some(dw::DW_ATE_float | dw::DW_ATE_complex_float), _) => format!("{bits:#x}"),
            (dw::DW_TAG_base_type, ..) => bits.to_string(),
            (dw::DW_TAG_enumeration_type, ..) => {
                let mut named =
                    self.entries.children(ty).filter(|each| self.is_number(each, dw::DW_AT_const_value, bits, width));
                named.find_map(|each| self.entries.text(each, dw::DW_AT_name)).map_or(bits.to_string(), String::from)
            }
            _ if bits == 0 => "null".into(),
            _ => format!("&{}", self.pointee(ty, bits as u64).as_deref().unwrap_or(UNKNOWN)),
        })
    }

    fn is_number(&self, entry: &Entry, name: gimli::DwAt, bits: u128, width: usize) -> bool {
        self.entries
            .number(entry, name)
            .is_some_and(|number| sign_extend(number as u128, width) == sign_extend(bits, width))
    }

    fn pointee(&self, pointer: &'v Entry, address: u64) -> Option<String> {
        let ty = self.type_of(pointer).filter(|_| self.pointers < FOLLOWED_POINTERS)?;
        let bytes: Vec<_> = self.thread.read(None, address, self.size(ty)?)?.iter().copied().map(Some).collect();
        Viewer { pointers: self.pointers + 1, ..*self }.show(ty, &bytes)
    }

    fn array(&self, element: &'v Entry, counts: &[u64], bytes: &[Option<u8>]) -> Option<String> {
        let Some((&count, inner)) = counts.split_first() else { return self.show(element, bytes) };
        let rows = bytes
            .chunks((bytes.len() / count.max(1) as usize).max(1))
            .map(|row| self.deeper()?.array(element, inner, row));
        Some(format!("[{}]", rows.collect::<Option<Vec<_>>>()?.join(", ")))
    }

    fn structure(&self, ty: &'v Entry, bytes: &[Option<u8>]) -> Option<String> {
        if let Some(part) = self.entries.children(ty).find(|child| child.tag == dw::DW_TAG_variant_part) {
            return self.variant(part, bytes);
        }
        let is_field = |child: &&Entry| child.has(dw::DW_AT_data_member_location);
        let fields = self.entries.children(ty).filter(is_field).map(|field| {
            let value = self.field(field, bytes).unwrap_or_else(|| UNKNOWN.into());
            self.entries.text(field, dw::DW_AT_name).map_or(value.clone(), |name| format!("{name} = {value}"))
        });
        Some(format!("{{{}}}", fields.collect::<Vec<_>>().join(", ")))
    }

    /// A member's type, and the bytes from its own on. A virtual base is not looked for.
    fn member<'b>(&self, member: &'v Entry, bytes: &'b [Option<u8>]) -> Option<(&'v Entry, &'b [Option<u8>])> {
        let Value::Bytes(location) = self.entries.value(member, dw::DW_AT_data_member_location)? else { return None };
        let offset =
            EndianSlice::new(location.strip_prefix(&[dw::DW_OP_plus_uconst.0])?, LittleEndian).read_uleb128().ok()?;
        Some((self.type_of(member)?, bytes.get(offset as usize..)?))
    }

    fn field(&self, member: &'v Entry, bytes: &[Option<u8>]) -> Option<String> {
        let ((ty, bytes), number) = (self.member(member, bytes)?, |name| self.entries.number(member, name));
        let Some(width) = number(dw::DW_AT_bit_size).filter(|width| (1..128).contains(width)) else {
            return self.show(ty, bytes);
        };
        // The offset counts from the top of the word.
        let below = usize::try_from(
            number(dw::DW_AT_byte_size)?.checked_mul(8)?.checked_sub(number(dw::DW_AT_bit_offset)?)? - width,
        )
        .ok()?;
        let Some(word) = bits_of(bytes.get(below / 8..below.checked_add(width as usize)?.div_ceil(8))?) else {
            return Some(MISSING.into());
        };
        self.scalar(ty, word >> (below % 8) & ((1 << width) - 1), width as usize)
    }

    fn variant(&self, part: &'v Entry, bytes: &[Option<u8>]) -> Option<String> {
        let variants = || self.entries.children(part).filter(|child| child.tag == dw::DW_TAG_variant);
        let mut chosen = None;
        if let Some(discriminant) = self.entries.target(part, dw::DW_AT_discr) {
            let (ty, bytes) = self.member(discriminant, bytes)?;
            let size = self.size(ty)? as usize;
            let Some(bits) = bits_of(bytes.get(..size)?) else { return Some(MISSING.into()) };
            chosen = variants().find(|variant| self.is_number(variant, dw::DW_AT_discr_value, bits, 8 * size));
        }
        let member = self
            .entries
            .children(chosen.or_else(|| variants().find(|variant| !variant.has(dw::DW_AT_discr_value)))?)
            .next()?;
        let (name, value) = (self.entries.text(member, dw::DW_AT_name)?, self.field(member, bytes)?);
        Some(if value.starts_with('{') { format!("{name}{value}") } else { format!("{name}({value})") })
    }
}
