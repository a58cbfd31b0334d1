; A `select` of a constant NaN for a negative operand of `sqrt` is dropped, which changes the bits of the NaN.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_52 -mattr=+ptx90 -O2 < nvptx-select-of-nan.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_52,llc=llc-22
; Kind:     wrong-result
; Input:    0xbf80
; Required: 0x7fc0
; Obtained: 0x7fff

define bfloat @k0(bfloat %x0) {
  %v0 = fcmp olt bfloat %x0, 0.0
  %v1 = call bfloat @llvm.sqrt.bf16(bfloat %x0)
  %v2 = select i1 %v0, bfloat 0xR7FC0, bfloat %v1
  ret bfloat %v2
}

declare bfloat @llvm.sqrt.bf16(bfloat)
