//! A TableGen evaluator, and a generator of checked lowering tables.
