; Under the f32 denormal attribute, `fptrunc` to `bfloat` does not read a subnormal `float` as zero.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-fptrunc-unflushed.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x00400000
; Required: 0x0000
; Obtained: 0x0040

define bfloat @k0(float %x0) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = fptrunc float %x0 to bfloat
  ret bfloat %v0
}
