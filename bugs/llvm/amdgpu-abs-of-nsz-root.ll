; `fabs` of `sqrt nnan nsz` is deleted, though the root may be -0.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -O2 < amdgpu-abs-of-nsz-root.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx803,llc=llc-22
; Kind:     wrong-result
; Input:    0x8000
; Required: 0x0000
; Obtained: 0x8000

define half @k0(half %x0) {
  %v0 = call nnan nsz half @llvm.sqrt.f16(half %x0)
  %v1 = call half @llvm.fabs.f16(half %v0)
  ret half %v1
}

declare half @llvm.fabs.f16(half)
declare half @llvm.sqrt.f16(half)
