; An integer becomes a bfloat through f32, and is rounded twice.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-integer-to-bf16-rounds-twice.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    0xc0800001
; Required: 0x4f41
; Obtained: 0x4f40

define bfloat @k0(i32 %x0) {
  %v0 = uitofp i32 %x0 to bfloat
  ret bfloat %v0
}
