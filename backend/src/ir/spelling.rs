//! Types as LLVM IR spells them.

use std::fmt::Write;

use tdgen_rules::Type;

use super::{Aggregate, Signature, Types};

impl Types {
    /// The type as LLVM IR spells it, cut short if it is long.
    pub fn show(&self, ty: Type) -> String {
        let mut text = String::new();
        self.write_briefly(ty, &mut text);
        text
    }

    fn write_briefly(&self, ty: Type, text: &mut String) {
        self.write(ty, text, 120, &mut |member, text| self.write_briefly(member, text));
    }

    /// Writes one level of a type. A list ends early once the text is past `limit`.
    pub(super) fn write(&self, ty: Type, text: &mut String, limit: usize, member: &mut dyn FnMut(Type, &mut String)) {
        if let Some(signature) = self.signature(ty) {
            member(signature.result, text);
        }
        let mut list = |text: &mut String, open, types: &[Type], close| {
            text.push_str(open);
            for (index, &ty) in types.iter().enumerate() {
                text.push_str(if index == 0 { "" } else { ", " });
                if text.len() > limit {
                    text.push_str("...");
                    break;
                }
                member(ty, text);
            }
            text.push_str(close);
        };
        let named = self.target.float_types.iter().find(|float| float.value == ty).map(|float| float.spelling);
        match (self.aggregate(ty), named, self.target.opaque_types.iter().find(|opaque| opaque.1 == ty)) {
            (Some(Aggregate::Struct { fields, is_packed: false }), ..) => list(text, "{", fields, "}"),
            (Some(Aggregate::Struct { fields, .. }), ..) => list(text, "<{", fields, "}>"),
            (Some(&Aggregate::Array { element, count }), ..) => list(text, &format!("[{count} x "), &[element], "]"),
            (Some(Aggregate::Function(Signature { parameters, is_variadic, .. })), ..) => {
                let close = match (is_variadic, parameters.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                };
                list(text, " (", parameters, close);
            }
            (Some(Aggregate::Unsized(name)), ..) => text.push_str(name),
            (_, Some(name), _) => text.push_str(name),
            (.., Some((name, _))) => _ = write!(text, "target(\"{name}\")"),
            _ if ty.is_vector() => list(text, &format!("<{} x ", ty.lanes()), &[ty.element()], ">"),
            _ if ty.is_pointer() && ty.space() == 0 => text.push_str("ptr"),
            _ if ty.is_pointer() => _ = write!(text, "ptr addrspace({})", ty.space()),
            _ => _ = write!(text, "{ty:?}"),
        }
    }
}
