; `select (fcmp one x, K), y, K` gives x in place of K, though x may be a NaN.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-select-of-one-on-nan.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x7fc00000, 0x00000000
; Required: 0x3fa00000
; Obtained: 0x7fc00000

define float @k0(float %x0, float %x1) {
  %v0 = fcmp one float %x0, 1.25
  %v1 = select i1 %v0, float %x1, float 1.25
  ret float %v1
}
