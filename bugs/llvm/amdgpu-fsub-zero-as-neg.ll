; `+0 - x` becomes a `neg` modifier, which gives -0 for +0.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-fsub-zero-as-neg.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x00000000, 0x3f800000
; Required: 0x00000000
; Obtained: 0x80000000

define float @k0(float %x0, float %x1) {
  %v0 = fsub float 0.0, %x0
  %v1 = fmul float %v0, %x1
  ret float %v1
}
