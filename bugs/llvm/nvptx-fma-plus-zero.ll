; Adding +0 to fma(x, x, y) is dropped, although that can underflow to -0.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_70 -mattr=+ptx90 -O2 < nvptx-fma-plus-zero.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_70,llc=llc-22
; Kind:     wrong-result
; Input:    0x2047, 0x8493
; Required: 0x0000
; Obtained: 0x8000

define half @k0(half %x0, half %x1) {
  %v0 = call half @llvm.fma.f16(half %x0, half %x0, half %x1)
  %v1 = fadd half %v0, 0.0
  ret half %v1
}

declare half @llvm.fma.f16(half, half, half)
