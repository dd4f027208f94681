; lockstep 1
; language: llvm
; The maximum of x86_fp80 cannot be selected.
; known: llvm:O0
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0) == {0, 0, 0, 0, 0, 0, 0, 0}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <8 x x86_fp80> @f(<8 x x86_fp80> %0, <8 x x86_fp80> %1) {
  %3 = call <8 x x86_fp80> @llvm.maximum.v8f80(<8 x x86_fp80> %0, <8 x x86_fp80> %1)
  ret <8 x x86_fp80> %3
}

declare <8 x x86_fp80> @llvm.maximum.v8f80(<8 x x86_fp80>, <8 x x86_fp80>) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
