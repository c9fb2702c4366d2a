//! A few bits can name something large many times over, so each copy of it is paid for.

use crate::support::diagnostic::{Position, Result};
use crate::support::limits;

const GROWTH: usize = 1024;

/// How many more bytes copies may take.
pub struct Budget(usize);

impl Budget {
    pub fn for_bytes(bitcode: usize) -> Budget {
        Budget(limits::UNSHARED_BYTES.saturating_add(bitcode.saturating_mul(GROWTH)))
    }

    #[inline]
    pub fn spend(&mut self, bytes: usize, user: Position) -> Result<()> {
        let left = self.0.checked_sub(bytes);
        self.0 = left.ok_or_else(|| user.fault("the bitcode is too large once the parts that it shares are copied"))?;
        Ok(())
    }
}
