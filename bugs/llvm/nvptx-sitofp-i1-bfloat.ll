; On sm_90, `sitofp` of a true `i1` to `bfloat` gives +1.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_90 -mattr=+ptx90 -O2 < nvptx-sitofp-i1-bfloat.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_90,llc=llc-22
; Kind:     wrong-result
; Input:    0x1
; Required: 0xbf80
; Obtained: 0x3f80

define bfloat @k0(i32 %x0) {
  %v0 = trunc i32 %x0 to i1
  %v1 = sitofp i1 %v0 to bfloat
  ret bfloat %v1
}
