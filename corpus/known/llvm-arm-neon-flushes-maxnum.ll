; lockstep 1
; language: llvm
; A scalar maxnum is computed by NEON, which flushes subnormal numbers to zero.
; known: llvm-22:O2,target=armv7,attr=+neon
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: NEON flushes subnormal numbers
; run: @f(1e-45, 0.0) == 1e-45, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(float %0, float %1) {
  %3 = call nnan nsz float @llvm.maxnum.f32(float %0, float %1)
  ret float %3
}

declare float @llvm.maxnum.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
