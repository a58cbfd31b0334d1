; An integer goes to `bfloat` through `float`, and is rounded twice.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-sitofp-bfloat.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x20200001
; Required: 0x4e01
; Obtained: 0x4e00

define bfloat @k0(i32 %x0) {
  %v0 = uitofp i32 %x0 to bfloat
  ret bfloat %v0
}
