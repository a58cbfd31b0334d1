; `+ 0` after an `fma` of a square is deleted, though that can underflow to -0.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 < amdgpu-add-zero-after-fma.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx1100,llc=llc-22
; Kind:     wrong-result
; Input:    0x0b00
; Required: 0x0000
; Obtained: 0x8000

define half @k0(half %x0) {
  %v0 = call half @llvm.fma.f16(half %x0, half %x0, half 0xH8001)
  %v1 = fadd half 0.0, %v0
  ret half %v1
}

declare half @llvm.fma.f16(half, half, half)
