; `canonicalize` cannot be legalised.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-canonicalize.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: unable to legalize instruction: %6:id(s32) = G_FCANONICALIZE %0:fid (in function: k0)

define float @k0(float %x0) {
  %v0 = call float @llvm.canonicalize.f32(float %x0)
  ret float %v0
}

declare float @llvm.canonicalize.f32(float)
