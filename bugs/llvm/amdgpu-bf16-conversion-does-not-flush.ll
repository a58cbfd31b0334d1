; Conversions to and from bfloat, and its `minimumnum`, do not read a subnormal as zero when they must.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-bf16-conversion-does-not-flush.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x00400000
; Required: 0x0000
; Obtained: 0x0040

define bfloat @k0(float %x0) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v0 = fptrunc float %x0 to bfloat
  ret bfloat %v0
}
