; Halves that are bitcast from the result of f64 arithmetic are taken to be quiet.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < amdgpu-bitcast-taken-as-quiet.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx90a,llc=llc-22
; Kind:     wrong-result
; Input:    0x3ff0000000000000, 0x3ff0000000007d00, [0x0000, 0x0000, 0x0000, 0x0000]
; Required: [0x0000, 0x0000, 0x0000, 0x3ff0]
; Obtained: [0x7f00, 0x0000, 0x0000, 0x3ff0]

define <4 x half> @k0(double %x0, double %x1, <4 x half> %x2) {
  %v0 = fmul double %x0, %x1
  %v1 = bitcast double %v0 to <4 x half>
  %v2 = call <4 x half> @llvm.maximumnum.v4f16(<4 x half> %v1, <4 x half> %x2)
  ret <4 x half> %v2
}

declare <4 x half> @llvm.maximumnum.v4f16(<4 x half>, <4 x half>)
