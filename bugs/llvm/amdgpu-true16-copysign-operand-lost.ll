; A uniform f16 `copysign` reads a register that never gets its operand.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 < amdgpu-true16-copysign-operand-lost.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx1100,llc=llc-22
; Kind:     wrong-result
; Input:    0x8000, 0x0000, 0x8000, 0x3c00
; Required: 0xbc00
; Obtained: 0x3c00

define amdgpu_kernel void @k0(half %x0, half %x1, half %x2, half %x3, ptr addrspace(1) %x4) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = call half @llvm.fmuladd.f16(half %x0, half %x1, half %x2)
  %v3 = call half @llvm.canonicalize.f16(half %v2)
  %v4 = call half @llvm.copysign.f16(half %x3, half %v3)
  %v5 = getelementptr inbounds half, ptr addrspace(1) %x4, i64 %v1
  store half %v4, ptr addrspace(1) %v5, align 2
  ret void
}

declare half @llvm.canonicalize.f16(half)
declare half @llvm.copysign.f16(half, half)
declare half @llvm.fmuladd.f16(half, half, half)
declare i32 @llvm.amdgcn.workitem.id.x()
