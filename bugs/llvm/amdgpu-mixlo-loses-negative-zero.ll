; A multiply and a narrowing become `v_fma_mixlo_f16` with the addend +0, which turns -0 into +0.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906 -O2 < amdgpu-mixlo-loses-negative-zero.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx906,llc=llc-22
; Kind:     wrong-result
; Input:    0x80000000, 0x3f800000
; Required: 0x8000
; Obtained: 0x0000

define half @k0(float %x0, float %x1) {
  %v0 = fmul float %x0, %x1
  %v1 = fptrunc float %v0 to half
  ret half %v1
}
