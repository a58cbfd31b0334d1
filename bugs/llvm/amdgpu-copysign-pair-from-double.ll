; `copysign` of a 16-bit pair takes bit 47 of each double as its sign.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-copysign-pair-from-double.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    [0x3c00, 0x3c00], [0xbff0000000000000, 0xbff0000000000000]
; Required: [0xbc00, 0xbc00]
; Obtained: [0x3c00, 0x3c00]

define <2 x half> @k0(<2 x half> %x0, <2 x double> %x1) {
  %v0 = fptrunc <2 x double> %x1 to <2 x half>
  %v1 = call <2 x half> @llvm.copysign.v2f16(<2 x half> %x0, <2 x half> %v0)
  ret <2 x half> %v1
}

declare <2 x half> @llvm.copysign.v2f16(<2 x half>, <2 x half>)
