; Before sm_80, `fma` on `bfloat` is done in f32, and is rounded twice.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_70 -mattr=+ptx90 -O2 < nvptx-fma-bfloat.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_70,llc=llc-22
; Kind:     wrong-result
; Input:    0xd004, 0x3fb0, 0x3f80
; Required: 0xd035
; Obtained: 0xd036

define bfloat @k0(bfloat %x0, bfloat %x1, bfloat %x2) {
  %v0 = call bfloat @llvm.fma.bf16(bfloat %x0, bfloat %x1, bfloat %x2)
  ret bfloat %v0
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
