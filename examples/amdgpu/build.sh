#!/usr/bin/env bash
# Builds fill.hsaco in the current folder, from the kernel in fill.s and the metadata that tdllc writes for fill.ll.
set -euo pipefail
here=$(dirname "$0")
tdllc=${TDLLC:-tdllc}

# fill.s uses five scalar registers, and the processor reserves six more.
"$tdllc" -mcpu=gfx90a --emit=hsa-metadata "$here/fill.ll" -o metadata.s \
  --kernel-resources=fill:sgpr_count=11,vgpr_count=2,private_segment_fixed_size=0
llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj -I . "$here/fill.s" -o fill.o
ld.lld -shared fill.o -o fill.hsaco
"$tdllc" --show-metadata=table fill.hsaco
