//! Tests of the kit itself. Their compilers are closures that give fixed PTX.

mod corpus;
mod pack;
mod random;
mod reference;

const PTX_HEADER: &str = ".version 8.0 .target sm_80 .address_size 64\n";
