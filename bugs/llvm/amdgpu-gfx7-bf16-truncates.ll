; Every bfloat result is truncated, not rounded.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 -O2 < amdgpu-gfx7-bf16-truncates.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx700,llc=llc-22
; Kind:     wrong-result
; Input:    0x3f818000
; Required: 0x3f82
; Obtained: 0x3f81

define amdgpu_kernel void @k0(ptr addrspace(1) %x0, ptr addrspace(1) %x1) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = getelementptr inbounds float, ptr addrspace(1) %x0, i64 %v1
  %v3 = load float, ptr addrspace(1) %v2, align 4
  %v4 = fptrunc float %v3 to bfloat
  %v5 = getelementptr inbounds bfloat, ptr addrspace(1) %x1, i64 %v1
  store bfloat %v4, ptr addrspace(1) %v5, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
