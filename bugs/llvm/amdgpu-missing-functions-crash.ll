; `tanh` does not compile, nor do `sin`, `cos`, `exp2` and `log2` on double.
; Command:  llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < amdgpu-missing-functions-crash.ll
; Programs: llc 22.1.8
; Target:   amdgpu-sim,arch=gfx900,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: Cannot select: f64 = fsin

define double @k0(double %x0) {
  %v0 = call double @llvm.sin.f64(double %x0)
  ret double %v0
}

declare double @llvm.sin.f64(double)
