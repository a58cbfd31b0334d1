; `frem` becomes `OpFRem`, which need not be exact.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-frem.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     wrong-result
; Input:    0x40a00000, 0x00800040
; Required: 0x0000a000
; Obtained: 0xff800000

define float @k0(float %x0, float %x1) {
  %v0 = frem float %x0, %x1
  ret float %v0
}
