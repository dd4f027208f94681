; lockstep 1
; language: llvm
; The one odd lane of an argument is not extended before a saturating difference.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: one odd lane is not extended
; run: @f(<0>) == <0>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <1 x i3> @f(<1 x i3> %0) {
  %2 = call <1 x i3> @llvm.usub.sat.v1i3(<1 x i3> %0, <1 x i3> splat (i3 1))
  ret <1 x i3> %2
}

declare <1 x i3> @llvm.usub.sat.v1i3(<1 x i3>, <1 x i3>) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
