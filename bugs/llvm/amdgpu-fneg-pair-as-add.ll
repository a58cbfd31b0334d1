; `fneg` of two floats becomes `v_pk_add_f32`, which quiets a signalling NaN.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < amdgpu-fneg-pair-as-add.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx90a,llc=llc-22
; Kind:     wrong-result
; Input:    [0x7f800001, 0x00000000]
; Required: [0xff800001, 0x80000000]
; Obtained: [0xffc00001, 0x80000000]

define amdgpu_kernel void @k0(ptr addrspace(1) %x0, ptr addrspace(1) %x1) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = getelementptr inbounds <2 x float>, ptr addrspace(1) %x0, i64 %v1
  %v3 = load <2 x float>, ptr addrspace(1) %v2, align 8
  %v4 = fneg <2 x float> %v3
  %v5 = getelementptr inbounds <2 x float>, ptr addrspace(1) %x1, i64 %v1
  store <2 x float> %v4, ptr addrspace(1) %v5, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
