; `frem` returns a subnormal dividend that it must read as zero.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-frem-does-not-flush.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x00000002, 0x3f800000
; Required: 0x00000000
; Obtained: 0x00000002

define float @k0(float %x0, float %x1) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = frem float %x0, %x1
  ret float %v0
}
