; `fptoui` to `i1` is a test for exactly 1, so 1.5 gives false.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-fptoui-to-bool.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x3fbfff80
; Required: 0x1
; Obtained: 0x0

define i1 @k0(float %x) {
  %r = fptoui float %x to i1
  ret i1 %r
}
