; The f32 denormal attribute flushes `bfloat` operations that are done in f32.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-bfloat-flushes.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x8001
; Required: 0xbf80
; Obtained: 0x8000

define bfloat @k0(bfloat %x0) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = call bfloat @llvm.floor.bf16(bfloat %x0)
  ret bfloat %v0
}

declare bfloat @llvm.floor.bf16(bfloat)
