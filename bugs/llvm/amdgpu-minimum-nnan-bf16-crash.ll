; `maximum nnan` on bfloat cannot be selected.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-minimum-nnan-bf16-crash.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: Cannot select: bf16 = fmaxnum_ieee nnan

define bfloat @k0(bfloat %x0, bfloat %x1) {
  %v0 = call nnan bfloat @llvm.maximum.bf16(bfloat %x0, bfloat %x1)
  ret bfloat %v0
}

declare bfloat @llvm.maximum.bf16(bfloat, bfloat)
