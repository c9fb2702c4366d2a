use ptxrun::Launch;

use crate::run_grid;

#[track_caller]
fn check_block(threads: u32, body: &str, expected: impl Fn(u64) -> u64) {
    let launch = Launch { dynamic_shared_bytes: 4 * threads, ..Launch::linear(2, threads) };
    let results = run_grid(&launch, ".extern .shared .align 4 .b8 tile[];", body).unwrap();
    let expected: Vec<u64> = (0..2 * u64::from(threads)).map(|index| expected(index % u64::from(threads))).collect();
    assert_eq!(results, expected, "{body}");
}

#[test]
fn a_barrier_orders_shared_memory() {
    let reverse = "mov.u32 %r2, tile; mad.lo.u32 %r3, %t, 4, %r2; st.shared.u32 [%r3], %t; bar.sync 0;
        mad.lo.s32 %r3, %t, -4, %r2; ld.shared.u32 %r0, [%r3+4*69];";
    check_block(70, reverse, |thread| 69 - thread);
}

#[test]
fn barriers_reduce_and_do_not_wait_for_exited_threads() {
    let body = "setp.ge.u32 %p0, %t, 50; @%p0 exit; setp.lt.u32 %p1, %t, 7; bar.red.popc.u32 %r0, 1, !%p1;";
    check_block(96, body, |thread| if thread < 50 { 43 } else { 0 });
}

#[test]
fn a_consumer_waits_for_a_producer_that_only_arrives() {
    let body = "setp.lt.u32 %p0, %t, 32; @%p0 bra consume; st.shared.u32 [tile], 9; bar.arrive 2, 64; bra end;
        consume: bar.sync 2, 64; ld.shared.u32 %r0, [tile]; end:";
    check_block(64, body, |thread| if thread < 32 { 9 } else { 0 });
}

#[test]
fn a_spinning_thread_lets_others_run() {
    let body = "setp.eq.u32 %p0, %t, 1; @%p0 st.volatile.shared.u32 [tile], 5;
        wait: ld.volatile.shared.u32 %r0, [tile]; setp.ne.u32 %p1, %r0, 5; @%p1 bra wait;";
    check_block(2, body, |_| 5);
}

#[test]
fn shuffles() {
    check_block(64, "shfl.sync.bfly.b32 %r0, %t, 3, 31, -1;", |thread| thread ^ 3);
    check_block(32, "shfl.sync.idx.b32 %r0, %t, 2, 0x181f, -1;", |thread| thread / 8 * 8 + 2);
    check_block(32, "shfl.sync.up.b32 %r0, %t, 2, 0x1000, -1;", |thread| thread - if thread % 16 < 2 { 0 } else { 2 });
    let down = "shfl.sync.down.b32 %r0|%p0, %t, 1, 31, -1; selp.u32 %r1, 1, 0, %p0;";
    check_block(32, down, |thread| if thread == 31 { 31 } else { (1 << 32) + thread + 1 });
}

#[test]
fn votes_matches_and_reductions() {
    check_block(32, "setp.lt.u32 %p0, %t, 4; vote.sync.ballot.b32 %r0, !%p0, -1;", |_| 0xffff_fff0);
    check_block(32, "shr.u32 %r2, %t, 3; match.any.sync.b32 %r0, %r2, -1;", |thread| 0xff << (thread / 8 * 8));
    check_block(32, "match.all.sync.b32 %r0, %t, -1;", |_| 0);
    check_block(40, "redux.sync.add.u32 %r0, %t, -1;", |thread| if thread < 32 { 496 } else { 284 });
}

#[test]
fn divergent_threads_meet_again() {
    let body = "setp.lt.u32 %p0, %t, 8; @%p0 bra joined; activemask.b32 %r1; joined: activemask.b32 %r0;";
    check_block(32, body, |thread| if thread < 8 { 0xffff_ffff } else { 0xffff_ff00_ffff_ffff });
}

#[test]
fn races_are_found_unless_a_barrier_orders_them() {
    let has_race = |between: &str, blocks, threads| {
        let body = format!("setp.eq.u32 %p0, %t, 1; @%p0 st.global.u8 [flag], 1; {between} ld.global.u8 %r0, [flag];");
        let module = ptxrun::Module::parse(&crate::module_text(".global .u8 flag;", &body)).unwrap();
        let mut device = ptxrun::Device::new(&module);
        let out = device.allocate(&[0; 1024]).unwrap();
        let launch = Launch { seeks_races: true, ..Launch::linear(blocks, threads) };
        device.launch("k", &launch, &[device.pointer(0), device.pointer(out)]).unwrap().has_race
    };
    assert!(has_race("", 1, 2));
    assert!(!has_race("bar.warp.sync -1;", 1, 32));
    assert!(has_race("bar.warp.sync -1;", 1, 64));
    assert!(!has_race("bar.sync 0;", 1, 64));
    assert!(has_race("bar.sync 0;", 2, 64));
}

#[test]
fn a_reversed_launch_runs_the_last_thread_first() {
    let launch = Launch { is_reversed: true, ..Launch::linear(2, 40) };
    let tickets = run_grid(&launch, ".global .u32 next;", "atom.global.add.u32 %r0, [next], 1;");
    assert_eq!(tickets, Ok((0..80).rev().collect()));
}

#[test]
fn a_launch_can_start_with_zeros_for_junk() {
    let body = ".local .u8 l; .shared .u8 s; ld.local.u8 %r0, [l]; ld.shared.u8 %r2, [s]; add.u32 %r0, %r0, %r2; mov.b32 %r1, %r3;";
    let run = |starts_as_zeros| run_grid(&Launch { starts_as_zeros, ..Launch::linear(1, 1) }, "", body);
    assert_eq!([run(false), run(true)], [Ok(vec![0xcdcd_cdcd_0000_019a]), Ok(vec![0])]);
}
