; `round` becomes `Round`, whose ties may go either way.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-round.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     wrong-result
; Input:    0x3f000000
; Required: 0x3f800000
; Obtained: 0x00000000

define float @k0(float %x0) {
  %v0 = call float @llvm.round.f32(float %x0)
  ret float %v0
}

declare float @llvm.round.f32(float)
