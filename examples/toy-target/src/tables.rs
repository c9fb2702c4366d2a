//! What `build.rs` made of toy.td.
#![allow(dead_code, reason = "the toy uses few of the operations and rows")]

use tdgen_rules::*;

include!(concat!(env!("OUT_DIR"), "/toy.rs"));
