; With f32 flushing, an f16 multiply is fused into an f32 add through the widening, with no `contract`.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-mad-mix-skips-rounding.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x3c01, 0x3c01, 0x00000000
; Required: 0x3f804000
; Obtained: 0x3f804008

define float @k0(half %x0, half %x1, float %x2) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = fmul half %x0, %x1
  %v1 = fpext half %v0 to float
  %v2 = fadd float %v1, %x2
  ret float %v2
}
