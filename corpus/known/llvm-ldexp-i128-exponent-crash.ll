; lockstep 1
; language: llvm
; The type legaliser cannot expand the exponent of an ldexp.
; known: llvm:O0
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f() == 0.0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f() {
  %1 = call float @llvm.ldexp.f32.i128(float 0.000000e+00, i128 0)
  ret float %1
}

declare float @llvm.ldexp.f32.i128(float, i128) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
