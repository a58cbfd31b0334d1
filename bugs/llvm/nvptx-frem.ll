; `frem` is computed as x - trunc(x / y) * y, which is not exact and loses the sign of a zero.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-frem.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x3f800000, 0x00000001
; Required: 0x00000000
; Obtained: 0xff800000

define float @k0(float %x0, float %x1) {
  %v0 = frem float %x0, %x1
  ret float %v0
}
