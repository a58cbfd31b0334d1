; The f32 denormal attribute also puts `.ftz` on `half` instructions.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-half-flushes.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x8001, 0x0000
; Required: 0x8001
; Obtained: 0x0000

define half @k0(half %x0, half %x1) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = fadd half %x0, %x1
  ret half %v0
}
