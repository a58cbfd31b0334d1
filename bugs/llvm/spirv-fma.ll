; `fma` becomes `Fma`, which need not be fused.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-fma.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     wrong-result
; Input:    0x3c02, 0x3f00, 0xbc00
; Required: 0x3a07
; Obtained: 0x3a08

define half @k0(half %x0, half %x1, half %x2) {
  %v0 = call half @llvm.fma.f16(half %x0, half %x1, half %x2)
  ret half %v0
}

declare half @llvm.fma.f16(half, half, half)
