//! The data layout of a compilation: the first input's, as far as the target can honour it and no flag says otherwise.

use crate::ir::DataLayout;
use crate::support::options::Options;
use crate::target::Target;

/// `stated` is a module's layout, and `default` that of the architecture.
pub fn choose(target: &Target, stated: &str, default: &str, options: &Options) -> Result<DataLayout, String> {
    let (mut layout, default) = (DataLayout::parse(stated), DataLayout::parse(default));
    let width = default.pointers_into(target.conventions.generic).bits;
    // A layout with other generic pointers is for another architecture than the one that was named.
    if stated.is_empty() || layout.pointers_into(target.conventions.generic).bits != width {
        layout = default;
    }
    if options.short_pointers || options.long_pointers {
        let bits = if options.short_pointers { 32 } else { width };
        target.conventions.short_pointer_spaces.iter().for_each(|&space| layout.set_pointer_bits(space, bits));
    }
    let refuse = |problem: String| Err(format!("the target cannot honour this data layout: {problem}"));
    if layout.is_big_endian {
        return refuse("it is big-endian".into());
    }
    if layout.space_named(b"P") != Some(target.conventions.generic) {
        return refuse("it puts functions outside the generic address space".into());
    }
    for space in target.spaces {
        // Layouts from before a space existed do not name it.
        if space.pointer_bits != 0 && !stated.contains(&format!("p{}:", space.number)) {
            layout.set_pointer_bits(space.number, space.pointer_bits);
        }
        let (number, pointers) = (space.number, layout.pointers_into(space.number));
        let widths = match space.pointer_bits {
            0 if number == target.conventions.global => [width; 2],
            0 => [32, width],
            bits => [bits; 2],
        };
        if !widths.contains(&pointers.bits) || pointers.index_bits != pointers.bits {
            let (bits, index_bits) = (pointers.bits, pointers.index_bits);
            return refuse(format!(
                "address space {number} cannot have {bits}-bit pointers with {index_bits}-bit offsets"
            ));
        }
    }
    Ok(layout)
}
