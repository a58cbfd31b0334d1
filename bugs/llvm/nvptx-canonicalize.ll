; `canonicalize` cannot be selected for `bfloat` or `<2 x half>`.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-canonicalize.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: Cannot select: bf16 = fcanonicalize

define bfloat @k0(bfloat %x0) {
  %v0 = call bfloat @llvm.canonicalize.bf16(bfloat %x0)
  ret bfloat %v0
}

declare bfloat @llvm.canonicalize.bf16(bfloat)
