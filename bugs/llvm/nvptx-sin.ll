; `sin`, `cos`, `tanh`, `log2` and `exp2` fail to compile for some types, or without `afn`.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-sin.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: Cannot select: f32 = fsin

define float @k0(float %x0) {
  %v0 = call float @llvm.sin.f32(float %x0)
  ret float %v0
}

declare float @llvm.sin.f32(float)
