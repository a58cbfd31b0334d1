; `minimum` and `maximum` become `NMin` and `NMax`, which drop a NaN.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-minimum.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     wrong-result
; Input:    0x7fc00000, 0x00000000
; Required: 0x7fc00000
; Obtained: 0x00000000

define float @k0(float %x0, float %x1) {
  %v0 = call float @llvm.maximum.f32(float %x0, float %x1)
  ret float %v0
}

declare float @llvm.maximum.f32(float, float)
