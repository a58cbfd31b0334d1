; `fcmp ord` and `uno` become `OpOrdered` and `OpUnordered`, which are only for OpenCL.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-fcmp-ord.ll | spirv-val -
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     invalid-output
; Message:  error: line 19: Opcode Ordered requires one of these capabilities: Kernel 

define i32 @k0(float %x0, float %x1) {
  %v0 = fcmp ord float %x0, %x1
  %v1 = zext i1 %v0 to i32
  ret i32 %v1
}
