; Two minima become `v_min3` on operands that were not quieted, so a signalling NaN displaces a number.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-min3-signalling-nan.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x00000000, 0x7f800001, 0x3f800000
; Required: 0x00000000
; Obtained: 0x3f800000

define float @k0(float %x0, float %x1, float %x2) {
  %v0 = call float @llvm.minimumnum.f32(float %x0, float %x1)
  %v1 = call float @llvm.minimumnum.f32(float %v0, float %x2)
  ret float %v1
}

declare float @llvm.minimumnum.f32(float, float)
