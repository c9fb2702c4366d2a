; out[work-item] = value, for one work-group on gfx90a.
	.include "metadata.s"

	.text
	.globl fill
	.protected fill
	.p2align 8
	.type fill,@function
fill:
	s_load_dwordx2 s[2:3], s[0:1], 0
	s_load_dword s4, s[0:1], 8
	v_lshlrev_b32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	v_mov_b32 v1, s4
	global_store_dword v0, v1, s[2:3]
	s_endpgm

	.rodata
	.p2align 6
	.amdhsa_kernel fill
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_kernarg_size 12
		.amdhsa_next_free_sgpr 5
		.amdhsa_next_free_vgpr 2
		.amdhsa_accum_offset 4
	.end_amdhsa_kernel
