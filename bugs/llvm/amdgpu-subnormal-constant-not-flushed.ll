; A subnormal constant is not read as zero when it must be: here the multiply becomes `v_ldexp`.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -O2 < amdgpu-subnormal-constant-not-flushed.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx803,llc=llc-22
; Kind:     wrong-result
; Input:    0x43e0000000000000
; Required: 0x8000000000000000
; Obtained: 0x80c0000000000000

define double @k0(double %x0) "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee" {
  %v0 = fmul double %x0, 0x8000000000000001
  ret double %v0
}
