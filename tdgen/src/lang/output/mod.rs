//! The two formats that `llvm-tblgen` has for all records.

mod json;
mod parallel;

use std::io::{self, Write};

pub use self::json::{write_json, write_string as write_json_string};
use self::parallel::write_in_order;
use super::store::Store;

pub fn write_text(store: &Store, mut out: impl Write) -> io::Result<()> {
    for (heading, keyword, records) in [("Classes", "class ", &store.classes), ("Defs", "def ", &store.defs)] {
        writeln!(out, "------------- {heading} -----------------")?;
        write_in_order(&store.sorted_by_name(records.values().copied()), &mut out, || {
            |&record: &_, text: &mut String, pipe: &_| {
                text.push_str(keyword);
                store.write_record(text, record, |text| parallel::drain_if_full(text, pipe))
            }
        })?;
    }
    Ok(())
}
