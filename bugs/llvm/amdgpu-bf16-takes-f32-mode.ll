; bfloat arithmetic flushes by `denormal-fp-math-f32`, which covers only float.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-bf16-takes-f32-mode.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x0001, 0x0001
; Required: 0x0002
; Obtained: 0x0000

define bfloat @k0(bfloat %x0, bfloat %x1) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = fadd bfloat %x0, %x1
  ret bfloat %v0
}
