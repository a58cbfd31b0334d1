; An f16 `copysign` takes the sign of a double from the wrong half of its high word.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O0 < amdgpu-true16-copysign-from-double.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx1100,llc=llc-22,O=0
; Kind:     wrong-result
; Input:    0x3c00, 0xbff0000000000000
; Required: 0xbc00
; Obtained: 0x3c00

define half @k0(half %x0, double %x1) {
  %v0 = fptrunc double %x1 to half
  %v1 = call half @llvm.copysign.f16(half %x0, half %v0)
  ret half %v1
}

declare half @llvm.copysign.f16(half, half)
