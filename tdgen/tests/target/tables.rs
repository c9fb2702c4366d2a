//! Snapshots of the generated tables.

use std::panic::catch_unwind;

use crate::{Copy, NVPTX, snapshot};

/// Shows every page that changed, and not only the first.
fn snapshots<'a>(folder: &str, pages: impl IntoIterator<Item = (&'a str, String)>) {
    let path = |name: &str| format!("tables/{folder}{}", name.trim_end_matches(".td"));
    let changed = pages.into_iter().filter(|(name, text)| catch_unwind(|| snapshot(&path(name), text)).is_err());
    let changed: Vec<&str> = changed.map(|(name, _)| name).collect();
    assert!(changed.is_empty(), "these pages changed: {changed:?}");
}

#[test]
fn pages_of_rules() {
    snapshots("", NVPTX.listings());
}

#[test]
fn pages_of_rows() {
    snapshots("rows/", NVPTX.row_listings());
}

#[test]
fn pages_of_refusals() {
    snapshots("refusals/", ["unsupported", "todo"].into_iter().zip(NVPTX.refusals()));
}

#[test]
fn other_families_do_not_change() {
    let added = r#"def Words : AnyOf<[i16, i32, i64]>;
        def Some : Ints<40, 44>;
        def : Intrinsic<"llvm.nvvm.new", [Words], [Words], "new $d, $a0", Pure, [Needs<86>]>;"#;
    let edited = Copy::adding(added).load().unwrap();
    let (before, after) = (NVPTX.listings(), edited.listings());
    let changed: Vec<&str> = after.keys().copied().filter(|file| before.get(file) != after.get(file)).collect();
    assert_eq!(changed, ["nvptx/added.td"]);
}

#[test]
fn a_new_processor_changes_only_its_row() {
    let place = Copy::adding(r#"foreach variant = ["", "a", "f"] in def sm_199 # variant : Sm<199, 95, variant>;"#);
    let edited = place.load().unwrap();
    assert!(edited.listings() == NVPTX.listings() && edited.refusals() == NVPTX.refusals());
    let (before, after) = (NVPTX.row_listings(), edited.row_listings());
    assert_eq!(Vec::from_iter(after.keys().copied().filter(|table| before[table] != after[table])), ["Processor"]);
}
