; `ldexp` on `half` is wrong for large exponents.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-ldexp-half.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x3c00, 0x80000000
; Required: 0x0000
; Obtained: 0x0010

define half @k0(half %x0, i32 %x1) {
  %v0 = call half @llvm.ldexp.f16.i32(half %x0, i32 %x1)
  ret half %v0
}

declare half @llvm.ldexp.f16.i32(half, i32)
