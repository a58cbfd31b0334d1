; `fneg`, `fabs` and a `copysign` that is made of them flush under the f32 denormal attribute.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-fneg-flushes.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x00400000
; Required: 0x80400000
; Obtained: 0x80000000

define float @k0(float %x0) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = fneg float %x0
  ret float %v0
}
