//! Formats records on several threads, while the caller's writes the text in order.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;

use crate::lang::limits::STACK_BYTES;

const ITEMS_IN_TURN: usize = 128;
/// More would only wait for the writer.
const MOST_THREADS: usize = 3;
/// Worth a system call.
const PIECE_BYTES: usize = 1 << 16;
const PIECES_AHEAD: usize = 8;

pub struct Piece {
    text: String,
    ends_turn: bool,
}

pub type Pipe = mpsc::SyncSender<Piece>;

/// It fails only once the writer has.
fn hand_over(text: &mut String, pipe: &Pipe, ends_turn: bool) -> io::Result<()> {
    let text = std::mem::replace(text, String::with_capacity(PIECE_BYTES + PIECE_BYTES / 4));
    pipe.send(Piece { text, ends_turn }).map_err(io::Error::other)
}

pub fn drain_if_full(text: &mut String, pipe: &Pipe) -> io::Result<()> {
    if text.len() >= PIECE_BYTES { hand_over(text, pipe, false) } else { Ok(()) }
}

/// Each thread gets a formatter of its own, and takes every so many turns.
pub fn write_in_order<T: Sync, F>(items: &[T], out: &mut impl Write, formatter: impl Fn() -> F) -> io::Result<()>
where
    F: FnMut(&T, &mut String, &Pipe) -> io::Result<()> + Send,
{
    let turns = items.chunks(ITEMS_IN_TURN);
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(turns.len());
    thread::scope(|scope| {
        let start = |first| {
            let (pipe, pieces) = mpsc::sync_channel(PIECES_AHEAD);
            let (mut own_turns, mut format, mut text) =
                (turns.clone().skip(first).step_by(threads), formatter(), String::new());
            let work = move || {
                own_turns.try_for_each(|turn| {
                    turn.iter().try_for_each(|item| format(item, &mut text, &pipe))?;
                    hand_over(&mut text, &pipe, true)
                })
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(|_| pieces)
        };
        let sources = (0..threads).map(start).collect::<io::Result<Vec<_>>>()?;
        for pieces in sources.iter().cycle().take(turns.len()) {
            for Piece { text, ends_turn } in pieces {
                out.write_all(text.as_bytes())?;
                if ends_turn {
                    break;
                }
            }
        }
        Ok(())
    })
}
