; `(y + 1) * x` becomes `fma(y, x, x)` with no `nsz`, and with `contract` on the multiply alone.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-distributed-multiply.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0xbf800000, 0xbf800000
; Required: 0x80000000
; Obtained: 0x00000000

define float @k0(float %x, float %y) {
  %s = fadd ninf float %y, 1.0
  %r = fmul contract float %s, %x
  ret float %r
}
