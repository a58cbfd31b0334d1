; A widened bfloat is taken to be quiet, though the widening is only a shift.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-bf16-widening-taken-as-quiet.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x7f81, 0x00000000
; Required: 0x00000000
; Obtained: 0x7fc10000

define float @k0(bfloat %x0, float %x1) {
  %v0 = fpext bfloat %x0 to float
  %v1 = call float @llvm.maximumnum.f32(float %v0, float %x1)
  ret float %v1
}

declare float @llvm.maximumnum.f32(float, float)
