; lockstep 1
; language: llvm
; As llvm-minimum-of-minimum-takes-nsz, with a variable for the constant.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: early-cse
; cause: the outer of two minimums is dropped
; run: @f5(-0.0, 0.0) == 0.0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f5(float %0, float %1) {
  %3 = call nsz float @llvm.maximum.f32(float %1, float %0)
  %4 = call float @llvm.maximum.f32(float %3, float %1)
  ret float %4
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maximum.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
