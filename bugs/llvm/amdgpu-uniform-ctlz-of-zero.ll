; A uniform 64-bit `ctlz` that moves to the vector unit gives 31 for zero.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -O2 < amdgpu-uniform-ctlz-of-zero.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx803,llc=llc-22
; Kind:     wrong-result
; Input:    0x0000000000000000, 0x0000000000000000
; Required: 0x0000000000000040
; Obtained: 0x000000000000001f

define amdgpu_kernel void @k0(i64 %x0, i64 %x1, ptr addrspace(1) %x2) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = mul i64 %x0, %x1
  %v3 = call i64 @llvm.ctlz.i64(i64 %v2, i1 false)
  %v4 = getelementptr inbounds i64, ptr addrspace(1) %x2, i64 %v1
  store i64 %v3, ptr addrspace(1) %v4, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.ctlz.i64(i64, i1)
