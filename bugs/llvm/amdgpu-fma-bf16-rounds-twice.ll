; A bfloat `fma` is done in f32, and is rounded twice.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-fma-bf16-rounds-twice.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0xcee4, 0x3fa0, 0xbf80
; Required: 0xcf0f
; Obtained: 0xcf0e

define bfloat @k0(bfloat %x0, bfloat %x1, bfloat %x2) {
  %v0 = call bfloat @llvm.fma.bf16(bfloat %x0, bfloat %x1, bfloat %x2)
  ret bfloat %v0
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
