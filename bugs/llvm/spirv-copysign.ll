; `copysign` cannot be selected.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-copysign.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: cannot select: %9:id(s64) = G_FCOPYSIGN %0:fid, %8:fid(s64) (in function: k0)

define half @k0(half %x0, float %x1) {
  %v0 = fptrunc float %x1 to half
  %v1 = call half @llvm.copysign.f16(half %x0, half %v0)
  ret half %v1
}

declare half @llvm.copysign.f16(half, half)
