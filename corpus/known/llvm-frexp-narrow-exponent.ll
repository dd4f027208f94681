; lockstep 1
; language: llvm
; The library writes an int where the exponent of frexp has a narrower type.
; known: llvm:O0
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; run: @f(0.0) == {0.0, 0}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local { float, i3 } @f(float %0) {
  %2 = call { float, i3 } @llvm.frexp.f32.i3(float %0)
  ret { float, i3 } %2
}

declare { float, i3 } @llvm.frexp.f32.i3(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
