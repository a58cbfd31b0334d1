; f16 values stay in f32 between operations.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 -O2 < amdgpu-gfx7-excess-precision.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx700,llc=llc-22
; Kind:     wrong-result
; Input:    0x3c00, 0x1000, 0x1000
; Required: 0x3c00
; Obtained: 0x3c01

define amdgpu_kernel void @k0(ptr addrspace(1) %x0, ptr addrspace(1) %x1, ptr addrspace(1) %x2, ptr addrspace(1) %x3) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = getelementptr inbounds half, ptr addrspace(1) %x0, i64 %v1
  %v3 = load half, ptr addrspace(1) %v2, align 2
  %v4 = getelementptr inbounds half, ptr addrspace(1) %x1, i64 %v1
  %v5 = load half, ptr addrspace(1) %v4, align 2
  %v6 = getelementptr inbounds half, ptr addrspace(1) %x2, i64 %v1
  %v7 = load half, ptr addrspace(1) %v6, align 2
  %v8 = fadd half %v3, %v5
  %v9 = fadd half %v8, %v7
  %v10 = getelementptr inbounds half, ptr addrspace(1) %x3, i64 %v1
  store half %v9, ptr addrspace(1) %v10, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
