; lockstep 1
; language: llvm
; The addition of +0 to a root is dropped, though only the root has nsz.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: early-cse
; run: @packed.3(-0.0) == 0.0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @packed.3(float %0) {
  %2 = call nsz float @llvm.sqrt.f32(float %0)
  %3 = fadd float %2, 0.000000e+00
  ret float %3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
