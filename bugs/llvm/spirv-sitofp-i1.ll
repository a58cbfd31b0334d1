; `sitofp` of a true `i1` gives +1.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-sitofp-i1.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     wrong-result
; Input:    0x1
; Required: 0xbf800000
; Obtained: 0x3f800000

define float @k0(i32 %x0) {
  %v0 = trunc i32 %x0 to i1
  %v1 = sitofp i1 %v0 to float
  ret float %v1
}
