; lockstep 1
; language: llvm
; An ldexp by the least exponent of a narrow type multiplies instead of dividing.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(1.0) == 1.5258789e-05, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(float %0) {
  %2 = call float @llvm.ldexp.f32.i5(float %0, i5 -16)
  ret float %2
}

declare float @llvm.ldexp.f32.i5(float, i5) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
