; A 16-bit pair with the constant -0 in one half gets +0 there.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 < amdgpu-pair-with-negative-zero.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx1100,llc=llc-22
; Kind:     wrong-result
; Input:    0x00000000
; Required: [0x0000, 0x8000]
; Obtained: [0x0000, 0x0000]

define amdgpu_kernel void @k0(float %x0, ptr addrspace(1) %x1) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = insertelement <2 x float> poison, float %x0, i32 0
  %v3 = insertelement <2 x float> %v2, float -0.0, i32 1
  %v4 = fptrunc <2 x float> %v3 to <2 x half>
  %v5 = getelementptr inbounds <2 x half>, ptr addrspace(1) %x1, i64 %v1
  store <2 x half> %v4, ptr addrspace(1) %v5, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
