; An out-of-range element of `fptoui` to `<2 x i8>` also sets the bits of its neighbour.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-poison-spoils-next-byte.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     wrong-result
; Input:    [0xbf800000, 0x00000000]
; Required: [0x00, 0x00]
; Obtained: [0xff, 0xff]

define amdgpu_kernel void @k0(<2 x float> %x0, ptr addrspace(1) %x1) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = fptoui <2 x float> %x0 to <2 x i8>
  %v3 = getelementptr inbounds <2 x i8>, ptr addrspace(1) %x1, i64 %v1
  store <2 x i8> %v2, ptr addrspace(1) %v3, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
