; An arithmetic shift folded into a float operand by SDWA loses its sign extension.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-sdwa-drops-sign-extension.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0x80000000, 0x00000000
; Required: 0x7fc00000
; Obtained: 0x00000080

define float @k0(i32 %x0, float %x1) {
  %v0 = and i32 24, 31
  %v1 = ashr i32 %x0, %v0
  %v2 = bitcast i32 %v1 to float
  %v3 = fadd float %v2, %x1
  ret float %v3
}
