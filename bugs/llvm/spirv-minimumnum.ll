; `minimumnum` and `maximumnum` cannot be legalised.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-minimumnum.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: unable to legalize instruction: %7:id(s32) = G_FMINIMUMNUM %0:fid, %1:fid (in function: k0)

define float @k0(float %x0, float %x1) {
  %v0 = call float @llvm.minimumnum.f32(float %x0, float %x1)
  ret float %v0
}

declare float @llvm.minimumnum.f32(float, float)
