; Instruction selection crashes on a `select` of three `or`s of `<2 x i32>`.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 < amdgpu-select-of-ors-crash.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx1100,llc=llc-22
; Kind:     crash
; Message:  llc ended with signal: 11 (SIGSEGV), running pass 'AMDGPU DAG->DAG Pattern Instruction Selection' on function '@k0'

define <2 x i32> @k0(<2 x i32> %x0, <2 x i32> %x1, <2 x i32> %x2, i32 %x3, <2 x i32> %x4) {
  %v0 = trunc i32 %x3 to i1
  %v1 = or <2 x i32> %x0, %x1
  %v2 = or <2 x i32> %x2, %v1
  %v3 = or <2 x i32> %v2, <i32 -2147483648, i32 -2147483648>
  %v4 = select i1 %v0, <2 x i32> %x4, <2 x i32> %v3
  ret <2 x i32> %v4
}
