; lockstep 1
; language: llvm
; The exponent of a frexp cannot be expanded from a type wider than a register.
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(0.0) == {0.0, 0}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local { float, i128 } @f(float %0) {
  %2 = call { float, i128 } @llvm.frexp.f32.i128(float %0)
  ret { float, i128 } %2
}

declare { float, i128 } @llvm.frexp.f32.i128(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
