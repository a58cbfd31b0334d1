; `frem` on bfloat does not compile.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-frem-bf16-crash.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     crash
; Message:  error: no libcall available for frem

define bfloat @k0(bfloat %x0, bfloat %x1) {
  %v0 = frem bfloat %x0, %x1
  ret bfloat %v0
}
