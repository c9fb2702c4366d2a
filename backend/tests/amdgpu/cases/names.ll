; Names that YAML or the assembler would take for something else.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @"a: \22b\22 ; # 'c' // /* \5C"(i8 %"123", i8 %"0x1F", i8 %true, i8 %n, i8 %null, i8 %"1e5",
    i8 %"~", i8 %"nan(1)", i8 %".inf", i8 %" x ", i8 %"- [a], {b}", i8 %"größe\E2\80\A8😀", i8 %"&a *b !c |",
    i8 %"\0A.end_amdgpu_metadata\0A\09\011") "amdgpu-no-implicitarg-ptr" !kernel_arg_type !0 !kernel_arg_name !0 {
  ret void
}

!0 = !{!"123", !"0x1F", !"true", !"n", !"null", !"1e5", !"~", !"nan(1)", !".inf", !" x ", !"- [a], {b}",
       !"größe\E2\80\A8😀", !"&a *b !c |", !"\0A.end_amdgpu_metadata\0A\09\011"}
