; lockstep 1
; language: llvm
; As llvm-x86-minnum-of-opposite-zeros, for a maximum with a constant.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: minnum and maxnum do not order zeros
; run: @f(0.0) == 0.0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(float %0) {
  %2 = call float @llvm.maxnum.f32(float %0, float -0.000000e+00)
  ret float %2
}

declare float @llvm.maxnum.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
