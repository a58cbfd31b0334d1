; A clamped fraction becomes `v_fract`, which gives NaN for an infinity.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-fract-of-infinity.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x7f800000
; Required: 0x3f7fffff
; Obtained: 0xffc00000

define float @k0(float nofpclass(nan) %x) {
  %w = call float @llvm.floor.f32(float %x)
  %d = fsub float %x, %w
  %r = call float @llvm.minnum.f32(float %d, float 0x3FEFFFFFE0000000)
  ret float %r
}
