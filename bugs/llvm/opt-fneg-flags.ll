; The `ninf` or `nsz` of an `fneg` moves to the operation before it, whose operands it does not hold for.
; Command:  opt-22 -S -O2 < opt-fneg-flags.ll
; Programs: opt 22.1.8
; Target:   ptx-sim,opt=opt-22
; Kind:     wrong-result
; Input:    0x00000000, 0x7f800000
; Required: 0x80000000
; Obtained: 0x7fffffff

define float @k0(float %x0, float %x1) {
  %v0 = fdiv float %x0, %x1
  %v1 = fneg ninf float %v0
  ret float %v1
}
