//! The two formats that `llvm-tblgen` has for all records.

mod json;

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;

pub use self::json::{write_json, write_string as write_json_string};
use super::limits::STACK_BYTES;
use super::store::Store;

/// Text on its way from the thread that formats it to the one that writes it.
type Pieces = mpsc::SyncSender<String>;

/// Worth a system call.
const PIECE_BYTES: usize = 1 << 16;
const PIECES_AHEAD: usize = 16;

/// Writing takes the system about as long as formatting takes us, so the two overlap.
fn write_behind(mut out: impl Write, format: impl FnOnce(&Pieces) -> io::Result<()> + Send) -> io::Result<()> {
    thread::scope(|scope| {
        let (sender, pieces) = mpsc::sync_channel(PIECES_AHEAD);
        // It fails only once the writer has.
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || format(&sender))?;
        pieces.into_iter().try_for_each(|piece: String| out.write_all(piece.as_bytes()))
    })
}

fn hand_over(buffer: &mut String, out: &Pieces) -> io::Result<()> {
    let piece = std::mem::replace(buffer, String::with_capacity(PIECE_BYTES + PIECE_BYTES / 4));
    out.send(piece).map_err(io::Error::other)
}

fn drain_if_full(buffer: &mut String, out: &Pieces) -> io::Result<()> {
    if buffer.len() >= PIECE_BYTES { hand_over(buffer, out) } else { Ok(()) }
}

pub fn write_text(store: &Store, out: impl Write) -> io::Result<()> {
    write_behind(out, |out| {
        let mut buffer = String::new();
        for (heading, keyword, records) in [("Classes", "class ", &store.classes), ("Defs", "def ", &store.defs)] {
            buffer.extend(["------------- ", heading, " -----------------\n"]);
            for record in store.sorted_by_name(records.values().copied()) {
                buffer.push_str(keyword);
                store.write_record(&mut buffer, record, |buffer| drain_if_full(buffer, out))?;
            }
        }
        hand_over(&mut buffer, out)
    })
}
