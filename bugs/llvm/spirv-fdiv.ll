; `fdiv` becomes `OpFDiv`, of which Vulkan promises less.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-fdiv.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     wrong-result
; Input:    0x00000000
; Required: 0x7fc00000
; Obtained: 0x00000000

define float @k0(float %x0) {
  %v0 = fdiv float 0.0, %x0
  ret float %v0
}
