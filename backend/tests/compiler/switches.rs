//! Switches as ranges, jump tables and trees.

use crate::{assert_gives, assert_has, assert_lacks, compile, words};

/// `@pick` gives the arm that each case names, or -1. The kernel applies it to each of `count` words.
fn picking(bits: u32, cases: &[(i32, i32)], count: usize) -> String {
    let arms = cases.iter().map(|&(_, arm)| arm).collect::<std::collections::BTreeSet<_>>();
    let arms: String = arms.iter().map(|arm| format!("arm{arm}:\nret i32 {arm}\n")).collect();
    let cases: String = cases.iter().map(|(key, arm)| format!("i{bits} {key}, label %arm{arm}\n")).collect();
    let resize = if bits < 32 { "trunc" } else { "sext" };
    let calls: String = (0..count)
        .map(|n| {
            format!(
                "%from{n} = getelementptr i32, ptr %in, i32 {n}\n%word{n} = load i32, ptr %from{n}\n\
                 %arm{n} = call i32 @pick(i32 %word{n})\n\
                 %to{n} = getelementptr i32, ptr %out, i32 {n}\nstore i32 %arm{n}, ptr %to{n}\n"
            )
        })
        .collect();
    format!(
        "define i32 @pick(i32 %word) {{\n%key = {resize} i32 %word to i{bits}\n\
         switch i{bits} %key, label %other [\n{cases}]\n{arms}other:\nret i32 -1\n}}\n\
         define ptx_kernel void @k(ptr %in, ptr %out) {{\n{calls}ret void\n}}"
    )
}

#[test]
fn each_key_finds_its_arm_however_the_cases_lie() {
    let mut random = fastrand::Rng::with_seed(7);
    for bits in [8, 16, 33, 64, 128].repeat(4) {
        let (mut cases, mut key) = (Vec::new(), random.i32(-128..-60));
        while key < 128 {
            let (arm, length) = (random.i32(0..6), *random.choice(&[1, 1, 1, 2, 9]).unwrap());
            cases.extend((key..128.min(key + length)).map(|key| (key, arm)));
            key += length + random.choice([0, 0, 0, 1, 3, 90]).unwrap();
        }
        let arm_for = |key| cases.iter().find(|case| case.0 == key).map_or(-1, |case| case.1);
        assert_gives(&picking(bits, &cases, 256), &words(-128..128), &words((-128..128).map(arm_for)));
    }
}

#[test]
fn dense_cases_make_a_table_where_the_target_has_them() {
    let dense = picking(64, &[(3, 0), (4, 1), (6, 2), (7, 3), (1000, 4)], 0);
    assert_has(&compile("sm_80", &dense), &[".branchtargets", "brx.idx"]);
    assert_lacks(&compile("sm_80", dense.replace("%word) {", r#"%word) "no-jump-tables"="true" {"#)), "brx");
    assert_lacks(&compile("sm_52 +ptx50", &dense), "brx");
    assert_lacks(&compile("sm_80", picking(64, &[(0, 0), (100, 1), (200, 2), (300, 3)], 0)), "brx");
}

#[test]
fn consecutive_cases_of_one_arm_take_one_test() {
    let digits: Vec<_> = (48..58).map(|key| (key, 0)).collect();
    assert_eq!(compile("sm_80", picking(64, &digits, 0)).matches("setp").count(), 1);
}

#[test]
fn a_known_key_leaves_only_its_own_arm() {
    let ir = r#"@question = private constant [12 x i8] c"__CUDA_ARCH\00"
        declare i32 @__nvvm_reflect(ptr)
        define i32 @f() {
          %arch = call i32 @__nvvm_reflect(ptr @question)
          %major = udiv i32 %arch, 100
          switch i32 %major, label %unknown [
            i32 6, label %unknown  i32 7, label %seven  i32 8, label %eight  i32 9, label %unknown ]
          seven: ret i32 777
          eight: ret i32 888
          unknown:
          %nothing = call i32 @llvm.nvvm.no.such.thing()
          ret i32 %nothing
        }"#;
    let ptx = compile("sm_80", ir);
    assert_has(&ptx, &["888"]);
    ["777", "brx"].into_iter().for_each(|text| assert_lacks(&ptx, text));
}
