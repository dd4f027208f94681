; lockstep 1
; language: llvm
; The sign of a truncated double is taken from the wrong word.
; known: llvm-22:O2,target=armebv7,attr=+neon
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(-1.0, 0.0) == -0.0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(double %0, float %1) {
  %3 = fptrunc double %0 to float
  %4 = call float @llvm.copysign.f32(float %1, float %3)
  ret float %4
}

declare float @llvm.copysign.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
