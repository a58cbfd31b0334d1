; `copysign` between half and bfloat cannot be selected.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-copysign-mixed-halves-crash.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: Cannot select: bf16 = fcopysign

define amdgpu_kernel void @k0(bfloat %x0, half %x1, ptr addrspace(1) %x2) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = zext i32 %v0 to i64
  %v2 = fpext half %x1 to float
  %v3 = fptrunc float %v2 to bfloat
  %v4 = call bfloat @llvm.copysign.bf16(bfloat %x0, bfloat %v3)
  %v5 = getelementptr inbounds bfloat, ptr addrspace(1) %x2, i64 %v1
  store bfloat %v4, ptr addrspace(1) %v5, align 2
  ret void
}

declare bfloat @llvm.copysign.bf16(bfloat, bfloat)
declare i32 @llvm.amdgcn.workitem.id.x()
