; An f16 `fma` is done in f32, and is rounded twice.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 -O2 < amdgpu-gfx7-fma-f16-rounds-twice.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx700,llc=llc-22
; Kind:     wrong-result
; Input:    0x0669, 0x38fe, 0x3000
; Required: 0x3001
; Obtained: 0x3000

define amdgpu_kernel void @k0(ptr addrspace(1) %x0, ptr addrspace(1) %x1, ptr addrspace(1) %x2, ptr addrspace(1) %x3) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = getelementptr inbounds half, ptr addrspace(1) %x0, i64 %v1
  %v3 = load half, ptr addrspace(1) %v2, align 2
  %v4 = getelementptr inbounds half, ptr addrspace(1) %x1, i64 %v1
  %v5 = load half, ptr addrspace(1) %v4, align 2
  %v6 = getelementptr inbounds half, ptr addrspace(1) %x2, i64 %v1
  %v7 = load half, ptr addrspace(1) %v6, align 2
  %v8 = call half @llvm.fma.f16(half %v3, half %v5, half %v7)
  %v9 = getelementptr inbounds half, ptr addrspace(1) %x3, i64 %v1
  store half %v8, ptr addrspace(1) %v9, align 2
  ret void
}

declare half @llvm.fma.f16(half, half, half)
declare i32 @llvm.amdgcn.workitem.id.x()
