; `select nnan` becomes `v_min`, which gives NaN for a signalling NaN in the arm that is not chosen.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -O2 < amdgpu-select-nnan-as-min.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx803,llc=llc-22
; Kind:     wrong-result
; Input:    0x00000000, 0x7f820000
; Required: 0x00000000
; Obtained: 0x7fc20000

define float @k0(float %x0, float %x1) {
  %v0 = fcmp ult float %x0, %x1
  %v1 = select nnan i1 %v0, float %x0, float %x1
  ret float %v1
}
