; Arithmetic on `bfloat` values that is truncated to `half` is done in `half`, whose range is smaller.
; Command:  opt-22 -S -O2 < opt-bfloat-narrowed.ll
; Programs: opt 22.1.8
; Target:   ptx-sim,opt=opt-22
; Kind:     wrong-result
; Input:    0x4780
; Required: 0x7800
; Obtained: 0x7c00

define half @k0(bfloat %x0) {
  %v0 = fpext bfloat %x0 to float
  %v1 = fmul float %v0, 0.5
  %v2 = fptrunc float %v1 to half
  ret half %v2
}
