//! The two formats that `llvm-tblgen` has for all records.

mod json;

use std::io::{self, Write};

pub use self::json::{write_json, write_string as write_json_string};
use super::store::Store;

/// Writes `buffer` out once it is worth a system call.
fn drain_if_full(buffer: &mut String, out: &mut impl Write) -> io::Result<()> {
    if buffer.len() >= 1 << 16 {
        out.write_all(buffer.as_bytes())?;
        buffer.clear();
    }
    Ok(())
}

pub fn write_text(store: &Store, mut out: impl Write) -> io::Result<()> {
    let mut buffer = String::new();
    for (heading, keyword, records) in [("Classes", "class ", &store.classes), ("Defs", "def ", &store.defs)] {
        buffer.extend(["------------- ", heading, " -----------------\n"]);
        for record in store.sorted_by_name(records.values().copied()) {
            buffer.push_str(keyword);
            store.write_record(&mut buffer, record, |buffer| drain_if_full(buffer, &mut out))?;
        }
    }
    out.write_all(buffer.as_bytes())
}
