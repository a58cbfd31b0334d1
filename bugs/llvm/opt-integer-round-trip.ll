; An integer that comes from a `bfloat` is taken to fit in a `half`.
; Command:  opt-22 -S -O2 < opt-integer-round-trip.ll
; Programs: opt 22.1.8
; Target:   ptx-sim,opt=opt-22
; Kind:     wrong-result
; Input:    0x4980
; Required: 0x7f800000
; Obtained: 0x49800000

define float @k0(bfloat %x0) {
  %v0 = fptosi bfloat %x0 to i32
  %v1 = sitofp i32 %v0 to half
  %v2 = fpext half %v1 to float
  ret float %v2
}
