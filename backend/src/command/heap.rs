//! A short compilation spends up to a fifth of its time in page faults, so the heap is asked for in bulk.

/// Call it once, with the size of the inputs. It is only advice, which the system may ignore.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prepare_for(input_bytes: usize) {
    const RESERVE: usize = 30 << 20;
    const PAGE: usize = 4 << 10;
    const HUGE_PAGE: usize = 2 << 20;
    /// Below this, clearing a huge page costs more than the faults that it saves.
    const HUGE_FROM: usize = 768 << 10;

    let expected = (64 << 10) + input_bytes.saturating_mul(8).min(RESERVE);
    // SAFETY: the advice changes no contents, and concerns a block that we own.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, (RESERVE + HUGE_PAGE) as i32);
        libc::mallopt(libc::M_TOP_PAD, RESERVE as i32);
        let block = libc::malloc(RESERVE);
        if block.is_null() {
            return;
        }
        if expected < HUGE_FROM {
            libc::madvise(block.byte_add(block.cast::<u8>().align_offset(PAGE)), expected, libc::MADV_POPULATE_WRITE);
            libc::free(block);
        } else {
            let gap = block.cast::<u8>().align_offset(HUGE_PAGE);
            libc::madvise(block.byte_add(gap), RESERVE - HUGE_PAGE, libc::MADV_HUGEPAGE);
            // The gap stays taken, so that what is allocated next lies in a huge page.
            std::hint::black_box(libc::realloc(block, gap.max(1)));
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare_for(_input_bytes: usize) {}
