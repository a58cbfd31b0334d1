; RUN: llc < %s -mtriple=nvptx64 | FileCheck %s { a comment may hold anything "
target datalayout = "e-i64:64-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%pair = type { float, <2 x half> }

define internal fastcc %pair @"two results"(float noundef %x, i16 signext %n, <2 x half> %v) #0 {
entry:
  %s = fadd nnan nsz float %x, 0x3FB99999A0000000
  %h = sitofp i16 %n to half
  %w = insertelement <2 x half> %v, half %h, i64 1
  %m = tail call <2 x half> @llvm.minnum.v2f16(<2 x half> %w,
                                               <2 x half> splat (half 0xH3C00)) #1
  %a = insertvalue %pair undef, float %s, 0
  %b = insertvalue %pair %a, <2 x half> %m, 1
  ret %pair %b
}

define void @indexed(ptr addrspace(1) %out, ptr addrspace(1) noalias %in, double %scale) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !1
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %start = mul i32 %group, %size
  %id = add nuw nsw i32 %start, %tid
  %at = zext i32 %id to i64
  %p = getelementptr inbounds [2 x double], ptr addrspace(1) %in, i64 %at, i64 1
  %x = load volatile double, ptr addrspace(1) %p, align 8
  %again = load double, ptr addrspace(1) %p
  %y = fmul contract double %x, %scale
  %z = fsub contract double %again, %y
  %r = fptrunc double %z to float
  %q = getelementptr float, ptr addrspace(1) %out, i64 %at
  store float %r, ptr addrspace(1) %q, align 4
  ret void
}

define float @branching(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret float 1.0
b:
  ret float 2.0
}

define i1 @typed_pointer(float addrspace(1)* %0) {
  %2 = alloca float, align 4
  %3 = load float, float addrspace(1)* %0
  store float %3, float* %2
  %4 = load float, float* %2
  %5 = call i1 @llvm.is.fpclass.f32(float %4, i32 519)
  ret i1 %5
}

define <3 x i8> @integers(<6 x bfloat> nofpclass(nan) %v, i8 %by) {
  %b = bitcast <6 x bfloat> %v to <3 x i32>
  %t = trunc nuw <3 x i32> %b to <3 x i5>
  %e = sext <3 x i5> %t to <3 x i8>
  %i = insertelement <3 x i8> poison, i8 %by, i32 0
  %c = shufflevector <3 x i8> %i, <3 x i8> poison, <3 x i32> zeroinitializer
  %s = ashr exact <3 x i8> %e, %c
  %k = icmp slt <3 x i8> %s, <i8 1, i8 -2, i8 3>
  %m = call <3 x i8> @llvm.smax.v3i8(<3 x i8> %s, <3 x i8> %c)
  %r = select <3 x i1> %k, <3 x i8> %m, <3 x i8> %e
  ret <3 x i8> %r
}

declare <2 x half> @llvm.minnum.v2f16(<2 x half>, <2 x half>)

attributes #0 = { nounwind "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
attributes #1 = { nounwind }

!nvvm.annotations = !{!0}
!0 = !{ptr @indexed, !"kernel", i32 1}
!1 = !{i32 0, i32 1024}
