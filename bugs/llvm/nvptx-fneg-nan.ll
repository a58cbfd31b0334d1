; `fneg` and `fabs` become `neg` and `abs`, which need not keep the bits of a NaN. This rests on what PTX leaves open.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-fneg-nan.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x7fc00000
; Required: 0xffc00000
; Obtained: 0x7fffffff

define float @k0(float %x0) {
  %v0 = fneg float %x0
  ret float %v0
}
